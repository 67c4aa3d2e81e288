#pragma once

#include "codegen/target/target.h"
#include "fuzzers/programs/construct.h"
#include "fuzzers/programs/recipe.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>

#include <functional>
#include <map>

// Programs are written as the text of IR, with their variables in allocas that become SSA values afterwards.
//
// A template is IR with a line break or `;` after each instruction, and with these additions:
//   {a|b|c}  {1..8}   one of them, at random
//   $T = ...          a line that gives a capital letter a text; $W is the type of a lane mask
//   %name @name name: made unique to the statement, unless the name has a dot or starts with a capital
//   $name(...)        one of the holes that are listed in template.cpp
namespace wavecheck::programs {

/// What the functions of one program share.
struct Unit {
  enum class Kind { Function, Kernel, ComputeShader, VertexShader, PixelShader };

  const Target& target;
  Dice& growth; ///< For the statements that the recipe leaves open.
  std::function<unsigned(const Construct&, size_t family)> weightOf;
  unsigned spareSteps = 0; ///< How many statements may still be added.

  Kind kind = Kind::Function;
  bool isGraphics = false; ///< Its calls have the convention amdgpu_gfx.
  unsigned groupSize = 64; ///< No lane's id is as large.
  int rowsOffset = 0;      ///< Where the lanes' rows start in the output buffer.
  unsigned names = 0;
  std::set<std::string> traits;
  std::string globals; ///< The text of the variables and of the finished functions.
};

/// Writes one function of a program.
class Writer {
public:
  /// Where the code that is being written runs.
  struct Control {
    struct Exit {
      std::string label;
      bool together; ///< If so, all lanes must jump or none.
    };
    bool together = true;    ///< All lanes that are still in the function get here together.
    bool wholeGroup = false; ///< Those are all the work-items of a group.
    bool settled = true;     ///< See Place::Settled.
    bool inLoop = false;
    unsigned depth = 0;
    std::vector<Exit> exits;
  };

  /// A function that `caller` calls at its current place, or with no caller the program's own.
  Writer(Unit& unit, Writer* caller, uint32_t seed);

  // In writer.cpp: the function and its statements.
  void writeBody(Block& body);
  /// Adds the function to the program.
  void finish(const std::string& name);
  /// The next block of the current statement.
  Block& nextBlock();
  /// Writes that block, for all lanes that are here.
  void writeInline();
  /// The same under a branch, which is uniform if the statement is. Its statements may jump to `exits`.
  void writeBranch(llvm::ArrayRef<std::string> exits = {});
  /// Ends the basic block with a return of all that the variables hold.
  void writeReturn();
  /// Ends the basic block with a conditional jump out of something around it. `taken` runs on the way.
  void writeJump(const std::string& otherwise, llvm::function_ref<void()> taken);
  /// Returns the parameter's name. `argument` is what the caller passes, without a type.
  std::string addParameter(const std::string& typeAndAttributes, const std::string& argument = "");
  /// An alloca that becomes SSA values.
  std::string addSlot(const std::string& type);
  /// Writes at the function's start, once for each name, and returns what `write` returned then.
  std::string once(llvm::StringRef name, llvm::function_ref<std::string()> write);

  // In template.cpp.
  void write(llvm::StringRef lines);
  std::string fill(llvm::StringRef text);
  void let(char letter, std::string text) { current_->letters[letter] = std::move(text); }
  /// Writes an instruction as it stands, and returns its name.
  std::string compute(const llvm::Twine& instruction);

  // In operands.cpp. Values are given without their types. They are uniform if the statement is.
  std::string variable(const std::string& type);
  std::string constant(const std::string& type);
  std::string uniform(const std::string& type);
  std::string condition();
  /// An i32 below a power of two.
  std::string below(unsigned bound);
  /// Mixes a value into a variable. It `isPure` if it is uniform whenever its operands are.
  void keep(std::string type, std::string value, bool isPure = false);
  std::string convert(const std::string& value, const std::string& from, const std::string& to);

  // In places.cpp. Pointers are given with their types.
  /// A lane's number in its work-group, or outside a kernel in its wave.
  std::string laneId();
  /// The buffer that is written, and the one that is only read.
  std::string output();
  std::string input();
  /// The start of `regionBytes` initialised bytes that only this lane uses. With no name, any such region.
  std::string region(llvm::StringRef name = "");
  /// The name of one of the few regions that this function mostly uses.
  llvm::StringRef someRegion() { return dice().among(regions_); }
  /// Some aligned place for `bytes` bytes in the region that starts at `base`.
  std::string placeIn(const std::string& base, unsigned bytes, unsigned alignment);
  std::string offset(const std::string& pointer, const llvm::Twine& bytes);
  static constexpr unsigned regionBytes = 64;
  static constexpr unsigned rowBytes = 128; ///< A region, and the lane's result.

  Dice& dice() { return current_->dice; }
  /// Notes something of this function that no construct stands for.
  void addTrait(const llvm::Twine& trait) {
    unit.traits.insert((trait + (isEntry() ? " in entry" : "")).str());
  }
  bool isEntry() const { return !caller_ && unit.kind != Unit::Kind::Function; }
  /// Whether the current statement takes only uniform operands.
  bool& isUniform() { return current_->isUniform; }

  Unit& unit;
  Control control;
  std::string convention;
  std::string resultType;
  std::string resultPointer; ///< If set, the result is stored there.
  bool takesSgprs = false;   ///< Uniform values arrive `inreg`.
  std::vector<std::string> arguments;
  unsigned vgprBudget = 0;
  unsigned sgprBudget = 0;
  bool keepsToBudgets = false;
  bool makesCalls = false;

private:
  struct Variable {
    std::string type;
    bool isUniform = false;
    bool isWritten = false;
  };
  struct Statement {
    Step* step = nullptr;
    Dice dice;
    unsigned number = 0;
    size_t blocksWritten = 0;
    bool isUniform = false;
    std::map<char, std::string> letters;
  };

  bool fits(const Construct& construct) const;
  const Construct* choose();
  void writeSteps(Block& block);
  std::string attributes();
  std::string slotOf(size_t variable);
  std::string load(size_t variable);
  std::string initialValue(const Variable& variable);
  std::string toWord(std::string value, const std::string& type);
  std::string fromWord(std::string word, const std::string& type);
  std::string inherited(llvm::StringRef name, const std::string& type, std::string (Writer::*get)());
  std::string makeRegion(llvm::StringRef name);
  std::string fillHole(llvm::StringRef name, llvm::ArrayRef<std::string> operands);

  Writer* caller_;
  uint32_t seed_;
  Statement whole_; ///< Stands for the code around the statements.
  Statement* current_ = &whole_;
  bool mayReturn_ = false;
  unsigned uniformPercent_ = 0;
  std::vector<Variable> variables_;
  std::vector<llvm::StringRef> regions_;
  std::vector<std::string> parameters_;
  llvm::StringMap<std::string> madeOnce_;
  std::string start_;
  std::string body_;
  std::string* out_ = &body_;
};

/// A number or a vector of numbers, read from its type's text.
struct Shape {
  explicit Shape(llvm::StringRef type);
  unsigned bits() const { return elements * width; }
  unsigned bytes() const { return (bits() + 7) / 8; }
  /// The type of this shape with another element.
  std::string of(const std::string& element) const;

  unsigned elements = 1;
  unsigned width = 0;
  bool isFloat = false;
};

std::string vectorOf(unsigned elements, const std::string& element);

} // namespace wavecheck::programs
