#include "superopt/search/recipe.h"

#include "superopt/code/hazards.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck::superopt {
namespace {

constexpr unsigned firstValueVgpr = 16;
constexpr unsigned firstValueSgpr = 32;
constexpr unsigned firstMaskTemporary = 16;

unsigned wordsOf(const Slice& slice, Kind kind) {
  return kind == Kind::Mask ? slice.machine().maskWords() : 1;
}

Register standIn(const Slice& slice, Kind kind, unsigned vector, unsigned scalar) {
  return registerAt(kind == Kind::Vector ? vector : firstScalar + scalar, wordsOf(slice, kind));
}

bool resultIsInVcc(const Slice& slice) {
  return slice.goal().kind == Kind::Mask && slice.goal().home == vccLocation;
}

std::optional<Register> registerNamed(llvm::StringRef word) {
  if (word == "vcc" || word == "vcc_lo")
    return Register{RegisterFile::Vcc, 0, word == "vcc" ? 2U : 1U};
  Register reg{word.starts_with("v") ? RegisterFile::Vgpr : RegisterFile::Sgpr};
  if (!word.consume_front("v") && !word.consume_front("s"))
    return std::nullopt;
  bool range = word.consume_front("[");
  unsigned last = 0;
  if (word.consumeInteger(10, reg.index) ||
      (range && (!word.consume_front(":") || word.consumeInteger(10, last))))
    return std::nullopt;
  reg.count = range ? last - reg.index + 1 : 1;
  return word == (range ? "]" : "") ? std::optional(reg) : std::nullopt;
}

/// Tries one recipe at the positions where its values are intact and its result may be written.
class Placer {
public:
  Placer(const Dataflow& flow, const Slice& slice, const Recipe& recipe)
      : flow_(flow), slice_(slice), recipe_(recipe), lines_(flow.listing().lines()),
        root_(slice.cut().lines[0]) {
    Slice::LineSet gone = slice.removable(recipe.used);
    for (auto [index, line] : llvm::enumerate(slice.cut().lines))
      if ((gone >> index & 1) != 0)
        removed_.insert(line);
    Measured measured = flow.listing().measure();
    cost_ = measured.cost;
    vgprs_ = flow.listing().isEntryPoint() ? measured.vgprs : firstScalar;
    sgprs_ = flow.listing().isEntryPoint() ? measured.sgprs : vccLocation - firstScalar;
  }

  std::optional<Placement> run() {
    for (position_ = root_;; --position_) {
      if (valuesAreIntact())
        if (std::optional<std::vector<std::string>> code = allocate())
          if (std::optional<Placement> placed = edit(*code))
            return placed;
      if (position_ == flow_[root_].regionStart || usesResultRegister(position_ - 1))
        return std::nullopt;
    }
  }

private:
  bool usesResultRegister(size_t line) const {
    Location home = slice_.goal().home;
    uint32_t bits = ~slice_.goal().kept;
    return !removed_.contains(line) &&
           ((bitsTouched(lines_[line].reads, home) | bitsTouched(lines_[line].writes, home)) & bits) != 0;
  }

  int lastWriter(Location location, uint32_t bits) const {
    for (size_t line = position_; line-- > flow_[root_].regionStart;)
      if (!removed_.contains(line) && (bitsTouched(lines_[line].writes, location) & bits) != 0)
        return int(line);
    return onEntry;
  }

  bool valuesAreIntact() const {
    for (auto [index, value] : llvm::enumerate(slice_.values()))
      for (unsigned half : {0, 1})
        if ((recipe_.used >> index & 1) != 0 && (value.home.touch.bits & halfBits[half]) != 0 &&
            lastWriter(value.home.touch.location, halfBits[half]) != value.home.producers[half])
          return false;
    return true;
  }

  bool isDead(Location location) const {
    uint32_t open = allBits;
    for (size_t line = position_; line < flow_[root_].regionEnd && open != 0; ++line) {
      if (removed_.contains(line))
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
    for (Location location = *locationOf(reg), end = location + reg.count; location < end; ++location) {
      bool isResult = location - slice_.goal().home < wordsOf(slice_, slice_.goal().kind);
      if (isResult ? slice_.goal().kept != 0 : !isDead(location))
        return false;
      for (const auto& [name, real] : assigned_)
        if (location - *locationOf(real) < real.count && name != resultStandIn(slice_) &&
            lastMention(name) > step)
          return false;
    }
    return true;
  }

  std::optional<Register> freeRegister(const Register& name, int step) const {
    bool vector = isVector(name);
    if (name.file == RegisterFile::Vcc && isFree(name, step))
      return name;
    for (unsigned index = 0; index + name.count <= (vector ? vgprs_ : sgprs_); index += name.count) {
      Register reg = registerAt(vector ? index : firstScalar + index, name.count);
      // s[0:3] may be the scratch descriptor, which the caller counts on without saying so.
      if ((vector || index >= 4) && isFree(reg, step))
        return reg;
    }
    return std::nullopt;
  }

  std::optional<std::vector<std::string>> allocate() {
    Register result = resultStandIn(slice_);
    assigned_ = {{result, registerAt(slice_.goal().home, result.count)}};
    for (auto [index, value] : llvm::enumerate(slice_.values()))
      if ((recipe_.used >> index & 1) != 0)
        assigned_.emplace_back(valueStandIn(slice_, index),
                               registerAt(value.home.touch.location, wordsOf(slice_, value.kind)));
    std::vector<std::string> code;
    bool fits = true;
    for (const std::string& instruction : recipe_.instructions) {
      code.push_back(renameRegisters(instruction, [&](Register name) {
        auto known = llvm::find_if(assigned_, [&](const auto& entry) { return entry.first == name; });
        if (known != assigned_.end())
          return known->second;
        std::optional<Register> real = freeRegister(name, int(code.size()));
        fits = fits && real;
        return assigned_.emplace_back(name, real.value_or(name)).second;
      }));
      fits = fits && slice_.machine().assembler.costOf(code.back()) &&
             (isDead(sccLocation) || !writesScc(code.back()));
    }
    return fits ? std::optional(code) : std::nullopt;
  }

  bool writesScc(const std::string& instruction) const {
    return bitsTouched(describeLine(slice_.machine(), readInstruction(instruction)).writes, sccLocation) != 0;
  }

  std::optional<Placement> edit(const std::vector<std::string>& code) const {
    Placement placed{flow_.listing(), {.after = code}};
    for (auto [offset, instruction] : llvm::enumerate(code)) {
      placed.listing.insert(position_ + offset, instruction);
      placed.added.push_back(placed.listing.lines()[position_ + offset].id);
    }
    for (size_t line : llvm::reverse(removed_))
      placed.listing.erase(line < position_ ? line : line + code.size());
    if (!guardHazards(flow_.listing(), placed.listing))
      return std::nullopt;
    for (size_t line : removed_) {
      placed.rewrite.before.push_back(lines_[line].instruction.text);
      placed.removed.push_back(lines_[line].id);
    }
    placed.rewrite.saving = cost_ - placed.listing.measure().cost;
    return slice_.machine().rank(placed.rewrite.saving) > 0 ? std::optional(std::move(placed)) : std::nullopt;
  }

  const Dataflow& flow_;
  const Slice& slice_;
  const Recipe& recipe_;
  const std::vector<Line>& lines_;
  size_t root_;
  size_t position_ = 0;
  std::set<size_t> removed_;
  Cost cost_;
  unsigned vgprs_ = 0;
  unsigned sgprs_ = 0;
  std::vector<std::pair<Register, Register>> assigned_; ///< Stand-ins and their real registers.
};

} // namespace

Register resultStandIn(const Slice& slice) {
  return resultIsInVcc(slice) ? registerAt(vccLocation, slice.machine().maskWords())
                              : standIn(slice, slice.goal().kind, 0, 0);
}

Register valueStandIn(const Slice& slice, size_t value) {
  return standIn(slice, slice.values()[value].kind, firstValueVgpr + value, firstValueSgpr + 2 * value);
}

/// The first mask is VCC where that is free, since only it allows the short encodings.
Register temporaryStandIn(const Slice& slice, Kind kind, unsigned index) {
  if (kind == Kind::Mask && index == 0 && !resultIsInVcc(slice))
    return registerAt(vccLocation, slice.machine().maskWords());
  return standIn(slice, kind, 1 + index, kind == Kind::Mask ? firstMaskTemporary + 2 * index : 2 + index);
}

Term resultOf(const Slice& slice, const Recipe& recipe) {
  Wave wave = slice.sandbox().wave();
  const Slice::Goal& goal = slice.goal();
  for (auto [index, value] : llvm::enumerate(slice.values())) {
    wave.set(valueStandIn(slice, index), value.kind == Kind::Mask ? ballot(value.term) : value.term);
    // An empty recipe says that its one value is in the result's register already.
    if (recipe.instructions.empty() && recipe.used == 1U << index)
      return value.term;
  }
  Term before = wave.get(resultStandIn(slice));
  for (const std::string& instruction : recipe.instructions)
    execute(wave, readInstruction(instruction));
  Term after = wave.get(resultStandIn(slice));
  for (unsigned half : {0, 1})
    if ((goal.kept & halfBits[half]) != 0 && extract(after, 16 * half, 16) != extract(before, 16 * half, 16))
      return {};
  Term result = goal.kind == Kind::Mask ? laneBit(after) : after;
  return dependsOn(slice.observable(result), Role::Doubt) ? Term() : result;
}

std::string renameRegisters(std::string_view instruction, llvm::function_ref<Register(Register)> rename) {
  std::string renamed;
  for (llvm::StringRef rest = instruction; !rest.empty();) {
    llvm::StringRef word = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if ((word == "v" || word == "s") && rest.drop_front().starts_with("["))
      word = rest.take_front(rest.find(']') + 1);
    if (word.empty())
      word = rest.take_front();
    std::optional<Register> reg = registerNamed(word);
    renamed += reg ? registerName(rename(*reg)) : word.str();
    rest = rest.drop_front(word.size());
  }
  return renamed;
}

std::optional<Placement> place(const Dataflow& flow, const Slice& slice, const Recipe& recipe) {
  return Placer(flow, slice, recipe).run();
}

} // namespace wavecheck::superopt
