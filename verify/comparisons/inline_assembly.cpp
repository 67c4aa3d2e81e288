#include "verify/comparisons/inline_assembly.h"

#include "semantics/ir/frame.h"
#include "semantics/ir/host.h"
#include "semantics/isa/description.h"
#include "semantics/isa/table.h"
#include "semantics/term/walk.h"
#include "support/errors.h"
#include "verify/comparisons/rewriting_effects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstrTypes.h>

namespace wavecheck {
namespace {

using Constraint = llvm::InlineAsm::ConstraintInfo;

[[noreturn]] void refuse(const std::string& what) { throw Unsupported("inline assembly " + what); }

std::optional<Register> namedRegister(llvm::StringRef code) {
  if (!code.consume_front("{") || !code.consume_back("}"))
    return std::nullopt;
  try {
    const std::vector<Operand> operands = readInstruction("s_nop " + code.lower()).operands;
    if (operands.size() == 1 && operands[0].kind == Operand::Kind::Register)
      return operands[0].reg;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// Whether what it gives one lane may depend on the others, or on which of them are on.
bool looksAcrossLanes(const Description& description) {
  const auto namesExec = [](const RegisterUse& use) {
    return use.reg.file == RegisterFile::Exec && use.operand != RegisterUse::unnamed;
  };
  return description.isDpp || description.unit == ExecutionUnit::Matrix ||
         description.hasAny({Trait::ReadsLane, Trait::ReadsFirstLane, Trait::PermutesLanes}) ||
         (description.unit == ExecutionUnit::Lds && description.memory == MemoryClass::None) ||
         llvm::any_of(description.reads, namesExec);
}

/// One operand that the text can name.
struct Binding {
  std::optional<Register> reg; ///< Missing for a constant.
  std::string text;
  unsigned width = 0;
  bool isOutput = false;
  bool isEarly = false;               ///< No input shares the register of this output.
  const ir::Operand* input = nullptr; ///< For an output, the input that is tied to it.
};

/// A statement, with registers chosen for its operands.
class Statement {
public:
  /// It chooses none of the registers of `avoided`.
  Statement(const llvm::CallBase& call, const ir::Operation& operation, std::vector<Register> avoided)
      : call_(call), assembly_(*llvm::cast<llvm::InlineAsm>(call.getCalledOperand())),
        target_(operation.context.target), taken_(std::move(avoided)) {
    const llvm::InlineAsm::ConstraintInfoVector constraints = assembly_.ParseConstraints();
    for (const Constraint& constraint : constraints) {
      if (constraint.isIndirect || constraint.isMultipleAlternative || constraint.Codes.empty())
        refuse("with an operand in memory, or with alternatives");
      if (const std::optional<Register> reg = namedRegister(constraint.Codes[0])) {
        taken_.push_back(*reg);
        if (constraint.Type == llvm::InlineAsm::isClobber)
          clobbered.push_back(*reg);
      }
      clobbersScc_ |= constraint.Type == llvm::InlineAsm::isClobber && constraint.Codes[0] == "{scc}";
      clobbersMemory_ |= constraint.Codes[0] == "{memory}";
    }
    unsigned outputs = 0, inputs = 0;
    for (const Constraint& constraint : constraints)
      if (llvm::Type* type = call.getType(); constraint.Type == llvm::InlineAsm::isOutput) {
        bind(constraint, type->isStructTy() ? *type->getStructElementType(outputs++) : *type);
      } else if (constraint.Type == llvm::InlineAsm::isInput) {
        bindInput(constraint, *call.getArgOperand(inputs), operation.operands[inputs]);
        ++inputs;
      }
    read();
    for (const Instruction& instruction : instructions)
      check(describeInstruction(instruction, target_));
  }

  std::vector<Binding> bindings;
  std::vector<Register> chosen;
  std::vector<Register> clobbered;
  std::vector<Instruction> instructions;
  bool crossesLanes = false;
  bool needsWholeWave = false;

private:
  Register choose(RegisterFile file, unsigned count) {
    const unsigned top = file == RegisterFile::Sgpr ? 104 : 256;
    for (int index = int(top) - int(count); index >= 0; --index) {
      const Register reg{file, unsigned(index), count};
      if (llvm::none_of(taken_, [&](const Register& other) { return overlap(reg, other); }))
        return chosen.emplace_back(taken_.emplace_back(reg));
    }
    refuse("with too many operands");
  }

  unsigned widthOf(llvm::Type& type) const {
    const unsigned width = type.isSingleValueType() ? call_.getDataLayout().getTypeSizeInBits(&type) : 0;
    if ((width != 16 && width % 32 != 0) || width == 0 || type.getScalarType()->isIntegerTy(1))
      refuse("with an operand that does not fill its registers");
    return width;
  }

  Binding& bind(const Constraint& constraint, llvm::Type& type) {
    const std::string& code = constraint.Codes[0];
    const unsigned width = widthOf(type), count = llvm::divideCeil(width, 32);
    std::optional<Register> reg = namedRegister(code);
    if (code == "v" || code == "a" || code == "s" || code == "r") {
      reg = choose(code == "v"   ? RegisterFile::Vgpr
                   : code == "a" ? RegisterFile::Agpr
                                 : RegisterFile::Sgpr,
                   count);
      if (code == "v" && width == 16 && target_.has("real-true16"))
        reg->half = RegisterHalf::Low;
    }
    using enum RegisterFile;
    if (!reg || reg->count != count || reg->half == RegisterHalf::High || constraint.Codes.size() != 1 ||
        !llvm::is_contained({Vgpr, Agpr, Sgpr, Vcc, M0}, reg->file))
      refuse("with the constraint " + llvm::join(constraint.Codes, ""));
    return bindings.emplace_back(Binding{reg, registerName(*reg), width,
                                         constraint.Type == llvm::InlineAsm::isOutput,
                                         constraint.isEarlyClobber});
  }

  void bindInput(const Constraint& constraint, const llvm::Value& value, const ir::Operand& operand) {
    const llvm::StringRef code = constraint.Codes[0];
    const Term bits = operand.elements.size() == 1 ? operand.elements[0].bits : Term();
    if (size_t output = 0; !code.getAsInteger(10, output)) {
      if (output >= bindings.size() || bindings[output].width != widthOf(*value.getType()))
        refuse("that ties different types");
      bindings[output].input = &operand;
      bindings.push_back({.text = bindings[output].text});
    } else if (llvm::is_contained({"i", "n", "I"}, code) && constraint.Codes.size() == 1 &&
               llvm::isa<llvm::ConstantInt>(value) && bits && bits.width() > 1 && bits.width() <= 64) {
      bindings.push_back({.text = std::to_string(bits.value().getSExtValue())});
    } else {
      bind(constraint, *value.getType()).input = &operand;
    }
  }

  std::string substituted() const {
    std::string text;
    for (llvm::StringRef rest = assembly_.getAsmString(); !rest.empty();) {
      text += rest.take_until([](char c) { return c == '$'; });
      rest = rest.drop_until([](char c) { return c == '$'; });
      if (!rest.consume_front("$"))
        break;
      const bool isBraced = rest.consume_front("{");
      size_t index = 0;
      if (rest.consumeInteger(10, index) || index >= bindings.size() ||
          (isBraced && !rest.consume_front("}") && !rest.consume_front(":c}")))
        refuse("with an unusual reference to an operand");
      text += bindings[index].text;
    }
    return text;
  }

  void read() {
    const std::string text = substituted();
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      line = line.split(';').first.split("//").first.trim();
      if (line.starts_with(".") || line.take_until(llvm::isSpace).ends_with(":"))
        refuse("with a label or a directive");
      if (!line.empty() && !line.starts_with("#"))
        instructions.push_back(readInstruction(line));
    }
  }

  static bool covers(const Register& whole, const Register& word) {
    return whole.file == word.file && word.index - whole.index < whole.count;
  }

  /// Null for a register that is clobbered.
  const Binding* ownerOf(const Register& word, bool isWrite) const {
    for (const Binding& binding : bindings)
      if (binding.reg && covers(*binding.reg, word) && (binding.isOutput || !isWrite))
        return &binding;
    if (llvm::none_of(clobbered, [&](const Register& reg) { return covers(reg, word); }))
      refuse(isWrite ? "that writes a register which is neither an output nor clobbered"
                     : "that reads a register which is not an input");
    return nullptr;
  }

  /// An input may share the register of an output that is not marked as early, or if that has an input of
  /// its own, where both have one value.
  void checkStillThere(const Binding& read) const {
    const auto sharesValue = [&](const Binding& other) {
      return !other.input || other.input->elements[0].bits == read.input->elements[0].bits;
    };
    for (const Binding* written : written_)
      if (!read.isOutput && !written->isEarly && written->reg->file == read.reg->file &&
          sharesValue(*written))
        refuse("that writes an output, not marked as early, before it reads an input");
  }

  void checkKind(const Description& description) {
    if (description.branching != Branching::None || description.has(Trait::GetPc))
      refuse("with a branch");
    if (description.writesFile(RegisterFile::Exec) || description.writesMode ||
        description.hasAny({Trait::SetRegister, Trait::WritesLane, Trait::Indexed, Trait::SetsIndexing}))
      refuse("that changes EXEC, MODE or inactive lanes, or indexes registers");
    if (description.toLds || description.space == MemorySpace::Scratch)
      refuse("with a load to LDS or a scratch access");
    const bool staysInPlace = assembly_.hasSideEffects() || clobbersMemory_;
    const bool reads = description.memory == MemoryClass::Load;
    const bool writes = description.memory == MemoryClass::Store || description.memory == MemoryClass::Atomic;
    if ((reads || writes) &&
        (!staysInPlace || call_.doesNotAccessMemory() || (writes && call_.onlyReadsMemory())))
      refuse("that touches memory without saying so");
    const bool makesMask =
        description.isVectorAlu() && llvm::any_of(description.writes, [&](const RegisterUse& use) {
          return !isVector(use.reg) && ownerOf({use.reg.file, use.reg.index}, true);
        });
    crossesLanes |= looksAcrossLanes(description);
    needsWholeWave |= description.unit == ExecutionUnit::Matrix;
    const bool mayMove =
        !call_.isConvergent() && !assembly_.hasSideEffects() && call_.getFunction()->size() > 1;
    if ((crossesLanes || makesMask) && mayMove)
      refuse("that looks across lanes without being convergent");
  }

  void check(const Description& description) {
    checkKind(description);
    if ((description.readsScc && !hasScc_) || (description.writesScc && !clobbersScc_))
      refuse("that uses SCC without saying so");
    hasScc_ |= description.writesScc;
    for (const RegisterUse& use : description.reads)
      for (unsigned word = 0; word < use.reg.count; ++word)
        if (use.reg.file != RegisterFile::Exec &&
            (use.reg.file != RegisterFile::FlatScratch || use.operand != RegisterUse::unnamed))
          if (const Binding* binding = ownerOf({use.reg.file, use.reg.index + word}, false))
            checkStillThere(*binding);
    for (const RegisterUse& use : description.writes)
      for (unsigned word = 0; word < use.reg.count; ++word)
        if (const Binding* binding = ownerOf({use.reg.file, use.reg.index + word}, true)) {
          // The other half may hold something else.
          if (binding->reg->half != RegisterHalf::Whole && use.reg.half == RegisterHalf::Whole)
            refuse("that writes a whole register for half of one");
          written_.push_back(binding);
        }
  }

  const llvm::CallBase& call_;
  const llvm::InlineAsm& assembly_;
  const Target& target_;
  std::vector<Register> taken_;
  std::vector<const Binding*> written_;
  bool clobbersScc_ = false;
  bool clobbersMemory_ = false;
  bool hasScc_ = false;
};

Register wholeOf(Register reg) {
  reg.half = RegisterHalf::Whole;
  return reg;
}

void loadInput(Wave& wave, ir::Context& context, const Binding& binding, bool crossesLanes) {
  std::vector<Term> parts;
  for (const Element& element : binding.input->elements)
    parts.push_back(context.freeze(isVector(*binding.reg) ? element : ir::asUniform(context, element)));
  if (binding.width == 16)
    parts.push_back(context.graph.arbitrary(16));
  Term bits = join(parts);
  if (crossesLanes && isVector(*binding.reg))
    bits = ite(context.guard, bits, context.graph.arbitrary(bits.width()));
  wave.set(wholeOf(*binding.reg), bits);
}

/// A statement with side effects makes each of its loads and stores, needed or not.
class VolatileEffects final : public RewritingEffects {
public:
  using RewritingEffects::RewritingEffects;

  Bytes load(const Access& access) override { return RewritingEffects::load(asVolatile(access)); }
  void store(const Access& access, Bytes value) override {
    RewritingEffects::store(asVolatile(access), value);
  }

private:
  static Access asVolatile(Access access) {
    access.isVolatile = true;
    return access;
  }
};

Elements run(const Statement& statement, const ir::Operation& operation, bool hasSideEffects) {
  ir::Context& context = operation.context;
  Graph& graph = context.graph;
  if (statement.needsWholeWave)
    context.requireWholeWave();
  VolatileEffects volatileEffects(graph, context.effects);
  Wave wave(context.target, context.launch, hasSideEffects ? volatileEffects : context.effects);
  wave.setExec(ballot(context.guard));
  wave.setGuard(ne(wave.exec(), 0));
  if (context.changedMode)
    wave.setMode(context.changedMode);
  const auto leaveOpen = [&](const Register& reg) {
    wave.set(wholeOf(reg), graph.arbitrary(32 * reg.count));
  };
  for (const Register& reg : statement.clobbered)
    if (reg.file != RegisterFile::Exec && reg.file != RegisterFile::FlatScratch)
      leaveOpen(reg);
  for (const Binding& binding : statement.bindings)
    if (binding.input)
      loadInput(wave, context, binding, statement.crossesLanes);
    else if (binding.reg)
      leaveOpen(*binding.reg);

  const size_t earlier = graph.variables().size();
  for (const Instruction& instruction : statement.instructions)
    execute(wave, instruction);
  // What the hardware leaves unspecified is here the source's choice.
  std::vector<Term> junk;
  for (const Variable& variable : llvm::ArrayRef(graph.variables()).drop_front(earlier))
    if (variable.role == Role::Input)
      junk.push_back(variable.term);
  Substitution chosen(graph);
  for (const Term each : junk)
    chosen.replace(each, graph.arbitrary(each.width()));
  Elements outputs;
  for (const Binding& binding : statement.bindings)
    if (binding.isOutput) {
      const Term bits = given(context.guard, trunc(wave.read(wholeOf(*binding.reg)), binding.width));
      if (!isVector(*binding.reg) && dependsOn(bits, Role::Arbitrary))
        context.effects.assume("lanes-choose-alike");
      outputs.push_back(context.defined(junk.empty() ? bits : chosen(bits)));
    }
  return outputs.empty() ? outputs : ir::regroup(outputs, operation.results);
}

} // namespace

Elements runInlineAssembly(const llvm::CallBase& call, const ir::Operation& operation) {
  try {
    const Statement statement(call, operation, {});
    // A register that the text names for itself cannot pass for an operand's under two choices.
    const Statement other(call, operation, statement.chosen);
    return run(statement, operation, llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->hasSideEffects());
  } catch (const InputError&) {
    refuse("that cannot be read");
  }
}

} // namespace wavecheck
