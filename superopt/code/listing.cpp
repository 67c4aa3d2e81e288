#include "superopt/code/listing.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck::superopt {
namespace {

/// The ordinary instruction that does what one half of a pair does.
Instruction alone(llvm::StringRef half) {
  half = half.trim();
  return readInstruction(unpaired(half) +
                         (hasTrait(readInstruction(half), {Trait::Select}) ? ", vcc_lo" : ""));
}

bool feeds(const Line& writer, const Line& reader) {
  return llvm::any_of(writer.writes,
                      [&](Touch write) { return bitsTouched(reader.reads, write.location) != 0; });
}

bool leaves(const Instruction& instruction) {
  return llvm::is_contained({Branching::SetPc, Branching::EndProgram}, branchingOf(instruction));
}

void countRegisters(const Instruction& instruction, Measured& measured) {
  for (const Operand& operand : instruction.operands) {
    if (operand.kind != Operand::Kind::Register)
      continue;
    if (operand.reg.file == RegisterFile::Vgpr || operand.reg.file == RegisterFile::Sgpr) {
      unsigned& count = operand.reg.file == RegisterFile::Vgpr ? measured.vgprs : measured.sgprs;
      count = std::max(count, operand.reg.index + operand.reg.count);
    }
  }
  for (const Instruction& half : instruction.dual)
    countRegisters(half, measured);
}

} // namespace

Listing::Listing(Machine& machine, const MachineFunction& function, const LiveBits& liveOut,
                 bool isEntryPoint)
    : machine_(&machine), name_(function.name), settings_(function.settings), liveOut_(liveOut),
      isEntryPoint_(isEntryPoint) {
  if (function.unreadable)
    throw Unsupported(*function.unreadable);
  std::vector<std::vector<std::string>> labels(function.instructions.size() + 1);
  for (const auto& [label, index] : function.labels)
    labels[index].push_back(label);
  for (auto [index, instruction] : llvm::enumerate(function.instructions)) {
    llvm::append_range(endLabels_, labels[index]);
    if (!instruction.dual.empty())
      appendPair(instruction);
    else if (!hasTrait(instruction, {Trait::DelayHint}))
      append(instruction);
  }
  llvm::append_range(endLabels_, labels.back());
  findSuccessors();
}

void Listing::append(const Instruction& instruction) {
  Line& line = lines_.emplace_back(describeLine(*machine_, instruction));
  line.id = nextId_++;
  line.labels = std::exchange(endLabels_, {});
}

void Listing::appendPair(const Instruction& pair) {
  auto [left, right] = llvm::StringRef(pair.text).split("::");
  Instruction halves[2] = {alone(left), alone(right)};
  Line first = describeLine(*machine_, halves[0]);
  Line second = describeLine(*machine_, halves[1]);
  if (feeds(first, second) && feeds(second, first)) {
    append(pair);
    Line& whole = lines_.back();
    whole.pure = nullptr;
    whole.reads = first.reads;
    whole.writes = first.writes;
    llvm::append_range(whole.reads, second.reads);
    llvm::append_range(whole.writes, second.writes);
    return;
  }
  if (feeds(first, second))
    std::swap(halves[0], halves[1]);
  auto shared = std::make_shared<Instruction>(pair);
  for (const Instruction& half : halves) {
    append(half);
    lines_.back().pair = shared;
  }
}

void Listing::findSuccessors() const {
  MachineFunction function;
  for (size_t line = 0; line <= lines_.size(); ++line) {
    for (const std::string& label : line < lines_.size() ? lines_[line].labels : endLabels_)
      function.labels[label] = line;
    if (line < lines_.size())
      function.instructions.push_back(lines_[line].instruction);
  }
  const FunctionBlocks blocks(function);
  for (size_t line = 0; line < lines_.size(); ++line)
    if (successors_.emplace_back(blocks.after(line)).empty())
      successors_.back().push_back(lines_.size());
}

const FunctionBlocks::Indices& Listing::successors(size_t line) const {
  if (successors_.empty())
    findSuccessors();
  return successors_[line];
}

void Listing::insert(size_t position, const std::string& instruction) {
  Line line = describeLine(*machine_, readInstruction(instruction));
  line.id = nextId_++;
  line.labels = std::exchange(position < lines_.size() ? lines_[position].labels : endLabels_, {});
  lines_.insert(lines_.begin() + position, std::move(line));
  successors_.clear();
}

void Listing::erase(size_t position) {
  llvm::append_range(position + 1 < lines_.size() ? lines_[position + 1].labels : endLabels_,
                     lines_[position].labels);
  lines_.erase(lines_.begin() + position);
  successors_.clear();
}

bool Listing::startsIntactPair(size_t line) const {
  return lines_[line].pair && line + 1 < lines_.size() && lines_[line + 1].pair == lines_[line].pair;
}

MachineFunction Listing::toFunction() const {
  MachineFunction function{.name = name_, .settings = settings_};
  auto addLabels = [&](const std::vector<std::string>& labels) {
    for (const std::string& label : labels) {
      function.labels[label] = function.instructions.size();
      function.text += label + ":\n";
    }
  };
  for (size_t i = 0; i < lines_.size(); ++i) {
    addLabels(lines_[i].labels);
    function.instructions.push_back(startsIntactPair(i) ? *lines_[i++].pair : lines_[i].instruction);
    function.text += "  " + function.instructions.back().text + "\n";
  }
  addLabels(endLabels_);
  return function;
}

Measured Listing::measure() const {
  MachineFunction function = toFunction();
  Measured measured{.assembly = function.text};
  bool entering = !isEntryPoint_;
  for (const Instruction& instruction : function.instructions) {
    entering = entering && hasTrait(instruction, {Trait::CounterWait, Trait::DependencyWait});
    if (entering || leaves(instruction))
      continue;
    measured.cost += machine_->assembler.costOf(instruction.text).value_or(Cost());
    countRegisters(instruction, measured);
  }
  return measured;
}

} // namespace wavecheck::superopt
