#pragma once

#include "semantics/term/simd.h"
#include "superopt/code/machine.h"

#include <array>
#include <deque>

namespace wavecheck::superopt {

/// One word for each test input, or for each candidate of a batch.
constexpr size_t rowLength = 256;
using Row = std::array<uint32_t, rowLength>;

/// The bits of a register that a selector names.
struct Field {
  unsigned low = 0;
  unsigned width = 32;
  bool signExtends = false;
  bool preserves = false; ///< For a result: the other bits stay, rather than become zeros.
};

/// What selectors and input modifiers make of a source.
struct View {
  Field field;
  /// For a packed source: op_sel and op_sel_hi.
  bool lowFromHigh = false;
  bool highFromLow = false;
  uint32_t cleared = 0; ///< The sign bit under abs.
  uint32_t flipped = 0; ///< The sign bits under neg, neg_lo and neg_hi.

  /// How much a candidate's complexity grows by it.
  int weight() const {
    return int(field.width < 32) + int(lowFromHigh || highFromLow) + int((cleared | flipped) != 0);
  }
  uint32_t operator()(uint32_t word) const {
    word = (lowFromHigh ? word >> 16 : word & 0xffff) | (highFromLow ? word << 16 : word & 0xffff0000);
    word <<= 32 - field.low - field.width;
    word = field.signExtends ? uint32_t(int32_t(word) >> (32 - field.width)) : word >> (32 - field.width);
    return (word & ~cleared) ^ flipped;
  }
};

/// An instruction with its output modifiers chosen, as a function of up to three words, pairs or flags.
struct Form {
  std::string mnemonic;
  std::string modifiers;
  const AluOperation* operation = nullptr;
  std::vector<OperandType> sources;      ///< A flag is a Mask, and comes last.
  OperandType result = OperandType::B32; ///< A Mask for a comparison, or for an addition used for its carry.
  std::vector<std::vector<View>> views;  ///< For each source, the plain one first.
  /// For each source and view, a bit for each byte of the register on which the result may depend.
  std::vector<std::vector<uint8_t>> bytesSeen;
  bool isWide = false; ///< Its result or one of its sources has 64 bits.
  bool isMove = false;
  bool isDot = false;
  bool isBytewise = false;      ///< It works on each byte of a pair of registers, as v_qsad_pk_u16_u8 does.
  bool multipliesWords = false; ///< It takes a product of integers with more than 24 bits.
  bool takesSdwa = false;
  bool takesLiteral = false;
  Cost cost;
  int weight = 0;
  size_t index = 0;

  std::unique_ptr<Tape> tape;
  std::vector<Column> inputs;
  Column output;
};

/// A register or a constant, under a view.
struct Argument {
  std::optional<Register> reg;
  uint64_t constant = 0;
  View view;
};

/// The ways to write one use of a form. The assembler may refuse any of them. `mask` takes a flag that is
/// written.
std::vector<std::string> spellings(const Machine& machine, const Form& form, const Register& result,
                                   const Register& mask, llvm::ArrayRef<Argument> arguments,
                                   Field field = {});

/// Every form of the instruction table that can be searched on one machine, the cheapest first.
class FormSet {
public:
  explicit FormSet(Machine& machine);

  const std::deque<Form>& all() const { return forms_; }
  /// Changes whenever the forms or their meanings do.
  const std::string& fingerprint() const { return fingerprint_; }

private:
  void addVariants(const std::string& mnemonic, const AluOperation& operation);
  void add(Form form);
  std::optional<Cost> probe(const Form& form, llvm::ArrayRef<Argument> arguments, Field field = {},
                            std::string* text = nullptr);
  void findViews(Form& form, std::vector<Argument> arguments);
  bool compile(Form& form, const std::string& text, llvm::ArrayRef<Argument> arguments,
               std::vector<uint32_t>& bitsUsed);

  Machine& machine_;
  Sandbox sandbox_;
  std::deque<Form> forms_;
  std::map<std::string, std::vector<Term>> meanings_; ///< By mnemonic, to drop modifiers that do nothing.
  std::string fingerprint_;
};

/// Runs forms on rows, with SIMD. Each thread needs its own.
class Runner {
public:
  explicit Runner(const FormSet& forms) : evaluators_(forms.all().size()) {}

  /// The row for the caller to fill with one source.
  uint32_t* input(const Form& form, size_t source, unsigned word = 0) {
    return evaluatorOf(form).plane(form.inputs[source].planes[word]);
  }
  /// Of the last run of a form with a 64-bit result.
  const uint32_t* highWords(const Form& form) { return evaluatorOf(form).plane(form.output.planes[1]); }
  const uint32_t* run(const Form& form) {
    Evaluator& evaluator = evaluatorOf(form);
    evaluator.run();
    return evaluator.plane(form.output.planes[0]);
  }

private:
  Evaluator& evaluatorOf(const Form& form) {
    std::unique_ptr<Evaluator>& evaluator = evaluators_[form.index];
    if (!evaluator)
      evaluator = std::make_unique<Evaluator>(*form.tape, rowLength);
    return *evaluator;
  }

  std::vector<std::unique_ptr<Evaluator>> evaluators_;
};

} // namespace wavecheck::superopt
