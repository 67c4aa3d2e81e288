#include "superopt/search/placement.h"

#include "superopt/code/text.h"

#include <llvm/ADT/Sequence.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t farthestMove = 48;
constexpr size_t mostEditsOfOneKind = 2;

auto locationsOf(const Register& reg) { return llvm::seq(*locationOf(reg), *locationOf(reg) + reg.count); }

class Placer {
public:
  Placer(const Dataflow& flow, const Slice& slice, const Recipe& recipe)
      : flow_(flow), slice_(slice), goal_(slice.goal()), recipe_(recipe), lines_(flow.listing()),
        root_(slice.cut().lines[0]), region_(flow.regionOf(root_)),
        home_(registerAt(goal_.home, goal_.writers.size())) {
    const Slice::LineSet gone = slice.removable(recipe.used);
    for (auto [index, line] : llvm::enumerate(slice.cut().lines)) {
      if ((gone >> index & 1) != 0)
        common_.removed.insert(line);
      else
        common_.context.push_back(line);
    }
    for (size_t writer : goal_.writers)
      for (size_t reader : flow[writer].consumers)
        if (!common_.removed.contains(reader))
          readers_.insert(reader);
    if (goal_.kind == Kind::Mask)
      common_.readers.assign(readers_.begin(), readers_.end());
  }

  std::vector<Edit> run() {
    if (recipe_.instructions.empty()) {
      useValue(slice_.values().at(llvm::countr_zero(recipe_.used)));
      return edits_;
    }
    if (isVector(home_) == (goal_.kind == Kind::Vector))
      forEachPosition([&] { return mayWriteHome() ? std::optional(home_) : std::nullopt; });
    if (mayMove())
      forEachPosition([&] { return otherHome(); });
    return edits_;
  }

private:
  bool stays(size_t line) const { return !common_.removed.contains(line); }

  bool isTouched(Location location, uint32_t bits, size_t from, size_t to, bool onlyWrites = false) const {
    return llvm::any_of(llvm::seq(from, std::max(from, to)), [&](size_t line) {
      const uint32_t read = onlyWrites ? 0 : bitsTouched(lines_[line].reads, location);
      return stays(line) && ((read | bitsTouched(lines_[line].writes, location)) & bits) != 0;
    });
  }

  void useValue(const Slice::Value& value) {
    position_ = root_;
    const Register holder = registerAt(value.location(), value.homes.size());
    auto isOverwritten = [&](Location location) {
      return isTouched(location, allBits, root_, *readers_.rbegin(), true);
    };
    if (valuesAreIntact() &&
        (holder == home_ || (mayMove() && llvm::none_of(locationsOf(holder), isOverwritten))))
      addEdit(holder, {});
  }

  void forEachPosition(llvm::function_ref<std::optional<Register>()> chooseResult) {
    const size_t enough = edits_.size() + mostEditsOfOneKind;
    const size_t first = std::max(region_.start, root_ - std::min(root_, farthestMove));
    for (position_ = root_ + 1; position_-- > first && edits_.size() < enough;) {
      // Before a line that goes, the code would be the same as after it.
      if ((position_ < root_ && !stays(position_)) || !valuesAreIntact())
        continue;
      if (const std::optional<Register> result = chooseResult())
        if (std::optional<std::vector<std::string>> code = allocate(*result))
          addEdit(*result, std::move(*code));
    }
  }

  bool valuesAreIntact() const {
    for (auto [index, value] : llvm::enumerate(slice_.values()))
      for (const Use& home : (recipe_.used >> index & 1) != 0 ? value.homes : llvm::ArrayRef<Use>())
        for (unsigned half : {0, 1})
          if (const int producer = home.producers[half];
              (home.touch.bits & halfBits[half]) != 0 &&
              (producer >= int(position_) ||
               isTouched(home.touch.location, halfBits[half],
                         producer == onEntry ? region_.start : producer + 1, position_, true)))
            return false;
    return true;
  }

  /// Whether each word of the result may be written here, and not by its old writer.
  bool mayWriteHome() const {
    for (auto [word, writer] : llvm::enumerate(goal_.writers))
      if (isTouched(goal_.home + word, ~goal_.kept, std::min(position_, writer), std::max(position_, writer)))
        return false;
    return true;
  }

  bool mayMove() const {
    return goal_.kept == 0 && !readers_.empty() &&
           llvm::none_of(goal_.writers, [&](size_t writer) { return flow_[writer].escapes; }) &&
           llvm::none_of(readers_, [&](size_t reader) {
             return lines_[reader].crossesLanes || lines_[reader].isPinned;
           });
  }

  /// Registers that are free until the last reader of the result, and that are no source of the recipe.
  std::optional<Register> otherHome() {
    if (position_ > *readers_.begin())
      return std::nullopt;
    assignValues();
    return findRegister(resultStandIn(slice_), [&](const Register& reg) {
      return !overlap(reg, home_) && isFree(reg, -1) &&
             llvm::none_of(locationsOf(reg), [&](Location location) {
               return isTouched(location, allBits, position_, *readers_.rbegin());
             });
    });
  }

  bool isDead(Location location) const {
    uint32_t open = allBits;
    for (size_t line = position_; line < region_.end && open != 0; ++line) {
      if (!stays(line))
        continue;
      if ((bitsTouched(lines_[line].reads, location) & open) != 0)
        return false;
      open &= ~bitsTouched(lines_[line].writes, location);
    }
    return (flow_.liveAfterRegion(root_)[location] & open) == 0;
  }

  /// The index of the last instruction that names a register, or -1.
  int lastMention(const Register& wanted) const {
    int last = -1;
    for (int index = 0; index < int(recipe_.instructions.size()); ++index)
      renameRegisters(recipe_.instructions[index], [&](Register reg) {
        last = reg == wanted ? index : last;
        return reg;
      });
    return last;
  }

  /// Whether instruction `step` of the recipe may overwrite a register. It reads its sources first.
  bool isFree(const Register& reg, int step) const {
    const bool isResult = result_ && overlap(reg, *result_);
    if (isResult
            ? goal_.kept != 0 || reg.count > result_->count || step + 1 == int(recipe_.instructions.size())
            : !llvm::all_of(locationsOf(reg),
                            [&](Location each) { return lines_.mayUse(each) && isDead(each); }))
      return false;
    return llvm::none_of(assigned_, [&](const auto& entry) {
      return overlap(reg, entry.second) && lastMention(entry.first) > step;
    });
  }

  std::optional<Register> findRegister(const Register& name,
                                       llvm::function_ref<bool(const Register&)> fits) const {
    if (name.file == RegisterFile::Vcc && fits(name))
      return name;
    const Location end = isVector(name) ? firstScalar : vccLocation;
    for (Location first = isVector(name) ? 0 : firstScalar; first + name.count <= end; ++first)
      if (const Register reg = registerAt(first, name.count);
          lines_.mayUse(first) && (name.count == 1 || startsPair(slice_.machine(), first)) && fits(reg))
        return reg;
    return std::nullopt;
  }

  void assignValues() {
    result_.reset();
    assigned_.clear();
    for (auto [index, value] : llvm::enumerate(slice_.values()))
      if ((recipe_.used >> index & 1) != 0)
        assigned_.emplace_back(valueStandIn(slice_, index), registerAt(value.location(), value.homes.size()));
  }

  std::optional<std::vector<std::string>> allocate(const Register& result) {
    assignValues();
    result_ = result;
    std::vector<std::string> code;
    bool fits = true;
    for (const std::string& instruction : recipe_.instructions) {
      const int step = int(code.size());
      code.push_back(renameRegisters(instruction, [&](Register name) {
        if (name == resultStandIn(slice_))
          return result;
        auto known = llvm::find_if(assigned_, [&](const auto& entry) { return entry.first == name; });
        if (known != assigned_.end())
          return known->second;
        std::optional<Register> real =
            findRegister(name, [&](const Register& reg) { return isFree(reg, step); });
        fits = fits && real;
        return assigned_.emplace_back(name, real.value_or(name)).second;
      }));
      fits = fits && slice_.machine().assembler.costOf(code.back()) &&
             (isDead(sccLocation) || !writesScc(code.back()));
    }
    return fits ? std::optional(code) : std::nullopt;
  }

  bool writesScc(const std::string& instruction) const {
    return describeInstruction(readInstruction(instruction), slice_.machine().target).writesScc;
  }

  /// A reader's text with `holder` in place of the result's registers, in an encoding that takes it.
  std::optional<std::string> respell(size_t reader, const Register& holder) const {
    const Line& line = lines_[reader];
    InstructionText text(line.instruction.text);
    auto isResult = [&](Location location) {
      return llvm::any_of(flow_[reader].uses, [&](const Use& use) {
        return use.touch.location == location && location - goal_.home < home_.count &&
               llvm::is_contained(use.producers, int(goal_.writers[location - goal_.home]));
      });
    };
    for (const RegisterUse& use : line.description.reads) {
      if (!overlap(use.reg, home_) || llvm::none_of(locationsOf(use.reg), isResult))
        continue;
      const bool isWritten = llvm::any_of(
          line.description.writes, [&](const RegisterUse& write) { return write.operand == use.operand; });
      if (use.operand == RegisterUse::unnamed || isWritten || size_t(use.operand) >= text.operands.size() ||
          !llvm::all_of(locationsOf(use.reg), isResult) ||
          (!line.pure && isVector(holder) != isVector(home_)))
        return std::nullopt;
      const Register moved =
          registerAt(*locationOf(holder) + *locationOf(use.reg) - goal_.home, use.reg.count);
      text.operands[use.operand] = renameRegisters(text.operands[use.operand], [&](Register reg) {
        return reg == Register{use.reg.file, use.reg.index, use.reg.count} ? moved : reg;
      });
    }
    if (line.instruction.encoding == Encoding::E32 || line.instruction.encoding == Encoding::E64)
      text.mnemonic = line.instruction.mnemonic;
    return slice_.machine().assembler.costOf(text.joined()) ? std::optional(text.joined()) : std::nullopt;
  }

  void addEdit(const Register& result, std::vector<std::string> code) {
    Edit edit = common_;
    edit.position = position_;
    edit.inserted = std::move(code);
    for (size_t reader : result == home_ ? std::set<size_t>() : readers_) {
      const std::optional<std::string> text = respell(reader, result);
      if (!text)
        return;
      edit.respelt[reader] = *text;
    }
    edits_.push_back(std::move(edit));
  }

  const Dataflow& flow_;
  const Slice& slice_;
  const Slice::Goal& goal_;
  const Recipe& recipe_;
  const Listing& lines_;
  size_t root_;
  const Region& region_;
  Register home_;
  Edit common_;
  std::set<size_t> readers_; ///< Of the result, among the lines that stay.
  size_t position_ = 0;
  std::optional<Register> result_;
  std::vector<std::pair<Register, Register>> assigned_; ///< Stand-ins and their real registers.
  std::vector<Edit> edits_;
};

} // namespace

std::vector<Edit> place(const Dataflow& flow, const Slice& slice, const Recipe& recipe) {
  return Placer(flow, slice, recipe).run();
}

} // namespace wavecheck::superopt
