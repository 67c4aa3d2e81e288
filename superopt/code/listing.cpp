#include "superopt/code/listing.h"

#include "superopt/code/loops.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck::superopt {
namespace {

/// The ordinary instruction that does what one half of a pair does.
Instruction alone(llvm::StringRef half, const Instruction& pair) {
  half = half.trim();
  Instruction instruction =
      readInstruction(unpaired(half) + (hasTrait(readInstruction(half), {Trait::Select}) ? ", vcc_lo" : ""));
  instruction.line = pair.line;
  return instruction;
}

bool isRelocated(const Instruction& instruction) {
  return branchingOf(instruction) == Branching::None &&
         llvm::any_of(instruction.operands,
                      [](const Operand& each) { return each.kind == Operand::Kind::Symbol; });
}

/// The instructions after an s_getpc, up to the last addition of a symbol to it.
std::vector<bool> findPinned(const MachineFunction& function) {
  constexpr size_t farthest = 12;
  const std::vector<Instruction>& code = function.instructions;
  std::vector<bool> pinned(code.size());
  for (size_t start = 0; start < code.size(); ++start) {
    if (!hasTrait(code[start], {Trait::GetPc}))
      continue;
    for (size_t next = start + 1, additions = 0;
         next < std::min(code.size(), start + farthest) && additions < 2; ++next) {
      if (isRelocated(code[next])) {
        std::fill(pinned.begin() + start + 1, pinned.begin() + next + 1, true);
        ++additions;
      }
    }
  }
  return pinned;
}

/// Whether the code may use the low word of what an s_getpc gives, with no symbol added to it.
bool usesOwnAddress(const FunctionBlocks& flow, size_t getPc, const Target& target) {
  if (flow.instruction(getPc).operands.size() != 1)
    return false;
  const Register pair = flow.instruction(getPc).operands[0].reg;
  auto isLowWord = [&](const RegisterUse& use) { return overlap(use.reg, {pair.file, pair.index}); };
  for (size_t index = getPc + 1; index < flow.code().instructions.size(); ++index) {
    const Description description = describeInstruction(flow.instruction(index), target);
    if (llvm::any_of(description.reads, isLowWord) || description.branching != Branching::None)
      break;
    if (llvm::any_of(description.writes, isLowWord))
      return false;
  }
  return true;
}

bool readsExceptionFlags(const Instruction& instruction) {
  return hasTrait(instruction, {Trait::GetRegister}) &&
         llvm::any_of(instruction.operands, [](const Operand& operand) {
           const llvm::StringRef name = operand.arguments.empty() ? llvm::StringRef() : operand.arguments[0];
           return name.contains("TRAPSTS") || name.contains("EXCP_FLAG");
         });
}

/// A change keeps what registers and memory hold, but not where the code lies or which exceptions it raises.
void refuseIntrospection(const FunctionBlocks& flow, const Target& target) {
  for (auto [index, instruction] : llvm::enumerate(flow.code().instructions)) {
    if (flow.opcode(index).has(Trait::GetPc) && usesOwnAddress(flow, index, target))
      throw Unsupported("code that uses its own address");
    if (readsExceptionFlags(instruction))
      throw Unsupported("code that reads the flags of exceptions");
  }
}

/// Between s_set_gpr_idx_on and s_set_gpr_idx_off, ordinary instructions do not use the registers they name.
void followIndexing(Line& line, bool& isIndexing) {
  if (isIndexing && (!line.front.empty() || line.description.branching != Branching::None))
    throw Unsupported("control flow while registers are indexed");
  if (isIndexing)
    makeOpaque(line, true);
  if (line.description.has(Trait::SetsIndexing) && line.description.writesMode)
    isIndexing = line.description.has(Trait::Indexed);
}

void moveFront(Front& from, Front& to) {
  llvm::append_range(to.labels, from.labels);
  to.padding = {std::max(from.padding.alignment, to.padding.alignment), from.padding.fill + to.padding.fill};
  from = {};
}

} // namespace

void countRegisters(const Instruction& instruction, unsigned& vgprs, unsigned& sgprs) {
  for (const Operand& operand : instruction.operands) {
    const Register& reg = operand.reg;
    if (operand.kind == Operand::Kind::Register &&
        (reg.file == RegisterFile::Vgpr || reg.file == RegisterFile::Sgpr)) {
      unsigned& count = reg.file == RegisterFile::Vgpr ? vgprs : sgprs;
      count = std::max(count, reg.index + reg.count);
    }
  }
  for (const Instruction& half : instruction.dual)
    countRegisters(half, vgprs, sgprs);
}

Listing::Listing(Machine& machine, const MachineFunction& function, Boundary boundary) : machine_(&machine) {
  if (function.unreadable)
    throw Unsupported(*function.unreadable);
  Fixed fixed{function, std::move(boundary)};
  fixed.shell.instructions.clear();
  fixed.shell.labels.clear();
  fixed.shell.text.clear();
  std::erase_if(fixed.shell.settings, [](const auto& setting) {
    return setting.first.starts_with("alignment.") || setting.first.starts_with("fill.");
  });

  std::vector<Front> fronts(function.instructions.size() + 1);
  for (const auto& [label, index] : function.labels)
    fronts[index].labels.push_back(label);
  const FunctionBlocks flow(function);
  refuseIntrospection(flow, machine.target);
  const std::vector<LoopPlace> loops = findLoops(flow);
  const std::vector<bool> pinned = findPinned(function);
  std::vector<Instruction> hints;
  bool isIndexing = false;
  unsigned vgprs = 0, sgprs = 0;
  for (auto [index, instruction] : llvm::enumerate(function.instructions)) {
    fronts[index].padding = paddingBefore(function, index);
    moveFront(fronts[index], end_);
    countRegisters(instruction, vgprs, sgprs);
    if (hasTrait(instruction, {Trait::DelayHint}) && !pinned[index] && !instruction.isInline) {
      hints.push_back(instruction);
      continue;
    }
    for (Line& line : linesOf(instruction)) {
      line.front = std::exchange(end_, {});
      line.hints = std::exchange(hints, {});
      line.loopDepth = loops[index].depth;
      line.inInnerLoop = loops[index].isInner;
      line.isPinned = pinned[index];
      if (line.isPinned || instruction.isInline)
        makeOpaque(line, false);
      followIndexing(line, isIndexing);
      for (Touch write : line.writes)
        fixed.usable.set(write.location);
      lines_.push_back(std::make_shared<Line>(std::move(line)));
    }
  }
  moveFront(fronts.back(), end_);
  for (Location location = 0; location < locationCount && !fixed.boundary.hasKnownCallers; ++location)
    if (location < firstScalar ? location < vgprs : location - firstScalar < sgprs || location == sccLocation)
      fixed.usable.set(location);
  fixed_ = std::make_shared<Fixed>(std::move(fixed));
}

/// The halves of a pair come in an order in which they can run one after the other, if there is one.
std::vector<Line> Listing::linesOf(const Instruction& instruction) {
  std::vector<Line> lines{describeLine(*machine_, instruction)};
  if (!instruction.dual.empty() && !instruction.isInline) {
    auto [left, right] = llvm::StringRef(instruction.text).split("::");
    const Instruction halves[2] = {alone(left, instruction), alone(right, instruction)};
    if (machine_->assembler.costOf(halves[0].text) && machine_->assembler.costOf(halves[1].text)) {
      Line first = describeLine(*machine_, halves[0]), second = describeLine(*machine_, halves[1]);
      if (feeds(first, second))
        std::swap(first, second);
      first.pair = second.pair = std::make_shared<Line::Pair>(Line::Pair{instruction, lines[0].cost});
      if (!feeds(first, second))
        lines = {std::move(first), std::move(second)};
    }
  }
  for (Line& line : lines)
    line.id = nextId_++;
  return lines;
}

void Listing::findSuccessors() const {
  MachineFunction function;
  for (size_t line = 0; line <= size(); ++line) {
    for (const std::string& label : (line < size() ? lines_[line]->front : end_).labels)
      function.labels[label] = line;
    if (line < size())
      function.instructions.push_back(lines_[line]->instruction);
  }
  const FunctionBlocks blocks(function);
  std::vector<FunctionBlocks::Indices> successors;
  successors.reserve(size());
  for (size_t line = 0; line < size(); ++line)
    if (successors.emplace_back(blocks.after(line)).empty())
      successors.back().push_back(size());
  successors_ = std::make_shared<std::vector<FunctionBlocks::Indices>>(std::move(successors));
}

const FunctionBlocks::Indices& Listing::successors(size_t line) const {
  if (!successors_)
    findSuccessors();
  return (*successors_)[line];
}

bool Listing::startsBlock(size_t line) const {
  return line == 0 || !lines_[line]->front.empty() ||
         lines_[line - 1]->description.branching != Branching::None;
}

bool Listing::startsIntactPair(size_t line) const {
  return lines_[line]->pair && line + 1 < size() && lines_[line + 1]->pair == lines_[line]->pair;
}

Line& Listing::change(size_t position) {
  auto copy = std::make_shared<Line>(*lines_[position]);
  lines_[position] = copy;
  return *copy;
}

size_t Listing::insert(size_t position, const std::string& instruction) {
  const Line& neighbour = *lines_[std::min(position, size() - 1)];
  Instruction read = readInstruction(instruction);
  read.line = neighbour.instruction.line;
  std::vector<Line> added = linesOf(read);
  for (Line& line : added) {
    line.loopDepth = neighbour.loopDepth;
    line.inInnerLoop = neighbour.inInnerLoop;
    edited_.insert(line.id);
  }
  moveFront(position < size() ? change(position).front : end_, added[0].front);
  for (Line& line : added)
    lines_.insert(lines_.begin() + position++, std::make_shared<Line>(std::move(line)));
  successors_.reset();
  return added.size();
}

void Listing::erase(size_t position) {
  if (position > 0 && !startsBlock(position))
    edited_.insert(lines_[position - 1]->id);
  else if (position + 1 < size())
    edited_.insert(lines_[position + 1]->id);
  if (Front front = lines_[position]->front; !front.empty())
    moveFront(front, position + 1 < size() ? change(position + 1).front : end_);
  lines_.erase(lines_.begin() + position);
  successors_.reset();
}

void Listing::respell(size_t position, const std::string& instruction) {
  const Line& old = *lines_[position];
  Line line = describeLine(*machine_, readInstruction(instruction));
  line.instruction.line = old.instruction.line;
  line.id = old.id;
  line.front = old.front;
  line.loopDepth = old.loopDepth;
  line.inInnerLoop = old.inInnerLoop;
  edited_.insert(line.id);
  lines_[position] = std::make_shared<Line>(std::move(line));
}

MachineFunction Listing::toFunction(llvm::function_ref<std::vector<Instruction>(size_t)> hints) const {
  MachineFunction function = fixed_->shell;
  function.instructions.reserve(size());
  auto addFront = [&](const Front& front) {
    if (front.padding.alignment > 1 || front.padding.fill != 0)
      notePadding(function, front.padding.alignment, front.padding.fill);
    for (const std::string& label : front.labels) {
      function.labels[label] = function.instructions.size();
      function.text.append(label).append(":\n");
    }
  };
  auto add = [&](const Instruction& instruction) {
    function.instructions.push_back(instruction);
    function.text.append("  ").append(instruction.text).append("\n");
  };
  for (size_t i = 0; i < size(); ++i) {
    addFront(lines_[i]->front);
    if (hints)
      llvm::for_each(hints(i), add);
    add(startsIntactPair(i) ? lines_[i++]->pair->instruction : lines_[i]->instruction);
  }
  addFront(end_);
  return function;
}

} // namespace wavecheck::superopt
