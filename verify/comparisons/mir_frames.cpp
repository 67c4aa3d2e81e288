#include "verify/comparisons/mir_frames.h"

#include "semantics/mir/function_info.h"
#include "support/errors.h"
#include "verify/comparisons/mir_pairing.h"

#include <llvm/CodeGen/MachineFrameInfo.h>

#include <set>

namespace wavecheck {
namespace {

constexpr uint64_t stackAlignment = 16;

/// The objects whose addresses are used. A spill slot needs none.
std::set<int> addressedObjects(const llvm::MachineFunction& function) {
  std::set<int> objects;
  forEachOperand(function, [&](const llvm::MachineOperand& operand) {
    if (operand.isFI() && !isSpill(*operand.getParent()))
      objects.insert(operand.getIndex());
  });
  return objects;
}

bool namesStack(const llvm::MachineFunction& function) {
  bool found = false;
  forEachOperand(function, [&](const llvm::MachineOperand& operand) { found |= operand.isFI(); });
  return found;
}

/// An object's index in the later version. MIR is printed without dead objects, which renumbers the others.
std::optional<int> twinOf(int index, const llvm::MachineFrameInfo& before,
                          const llvm::MachineFrameInfo& after) {
  const auto isAlike = [&](const llvm::MachineFrameInfo& frame, int other) {
    return (other < 0) == (index < 0) && frame.getObjectSize(other) == before.getObjectSize(index) &&
           frame.isSpillSlotObjectIndex(other) == before.isSpillSlotObjectIndex(index) &&
           (index >= 0 || frame.getObjectOffset(other) == before.getObjectOffset(index));
  };
  size_t rank = llvm::count_if(llvm::seq(before.getObjectIndexBegin(), index),
                               [&](int other) { return isAlike(before, other); });
  for (const int other : llvm::seq(after.getObjectIndexBegin(), after.getObjectIndexEnd()))
    if (isAlike(after, other) && rank-- == 0)
      return other;
  return std::nullopt;
}

} // namespace

MirFrames::MirFrames(const llvm::MachineFunction& before, const llvm::MachineFunction& after, Launch& launch)
    : before_(before), after_(after) {
  Graph& graph = *launch.graph;
  const llvm::MachineFrameInfo &earlier = before.getFrameInfo(), &later = after.getFrameInfo();
  const std::set<int> objects = addressedObjects(before);
  wasLaidOut_ = !namesStack(after) && later.getStackSize() > 0 &&
                (namesStack(before) || later.getStackSize() > earlier.getStackSize());
  hasFrame_ = wasLaidOut_ || !objects.empty();
  if (!hasFrame_) {
    // No private memory is the function's own, so all of it is compared.
    launch.stackPointer = graph.constant(32, 0xfffffff0);
    return;
  }
  if (earlier.hasVarSizedObjects())
    throw Unsupported("stack object of variable size");
  if (ir::infoOf(before).isEntryFunction)
    launch.stackPointer = graph.constant(32, 0);
  const auto alignment = int64_t(std::max(earlier.getMaxAlign(), later.getMaxAlign()).value());
  const bool realigns = uint64_t(alignment) > stackAlignment;
  const Term base = realigns ? (launch.stackPointer + (alignment - 1)) & -alignment : launch.stackPointer;

  std::map<uint64_t, uint64_t> taken; // From the start of each object to its end.
  for (const int index : objects) {
    const std::optional<int> twin = twinOf(index, earlier, later);
    if (!twin && wasLaidOut_)
      throw Unsupported("stack object that the passes removed");
    const uint64_t end = taken.empty() ? 0 : taken.rbegin()->second;
    const uint64_t offset = index < 0     ? earlier.getObjectOffset(index)
                            : wasLaidOut_ ? later.getObjectOffset(*twin)
                                          : llvm::alignTo(end, earlier.getObjectAlign(index));
    const uint64_t bytes = earlier.getObjectSize(index);
    if (offset > own_memory::objectsStart || bytes > own_memory::objectsStart)
      throw Unsupported("stack frame over 1 MiB");
    const auto overlaps = [&](const auto& other) {
      return offset < other.second && other.first < offset + bytes;
    };
    if (index >= 0 && (llvm::any_of(taken, overlaps) || offset % earlier.getObjectAlign(index).value() != 0))
      throw Unsupported("stack objects that overlap or are misaligned");
    taken[offset] = std::max(taken[offset], offset + bytes);
    addresses_[{&before, index}] = (index < 0 ? launch.stackPointer : base) + int64_t(offset);
    if (twin)
      addresses_[{&after, *twin}] = addresses_[{&before, index}];

    // The source may access these words. Those of its arguments come with values.
    launch.stackWords.resize(
        std::max<size_t>(launch.stackWords.size(), (offset + bytes + (realigns ? alignment : 0) + 3) / 4));
    for (uint64_t word = offset / 4; index < 0 && 4 * word < offset + bytes; ++word)
      launch.stackWords[word] =
          graph.input("stack[" + std::to_string(word) + "]", 32, Scope::Lane, {Hint::Kind::Integer});
  }
  listStoredWords();
}

void MirFrames::listStoredWords() {
  constexpr int64_t mostBytesOfObject = 32;
  constexpr size_t mostWords = 64;
  std::set<int> stored;
  forEachOperand(before_, [&](const llvm::MachineOperand& operand) {
    if (operand.isFI() && !isSpill(*operand.getParent()) && operand.getParent()->mayStore())
      stored.insert(operand.getIndex());
  });
  for (const int index : stored)
    for (int64_t offset = 0;
         offset + 4 <= std::min(before_.getFrameInfo().getObjectSize(index), mostBytesOfObject) &&
         storedWords_.size() < mostWords;
         offset += 4)
      storedWords_.emplace_back("%stack." + std::to_string(index) + "+" + std::to_string(offset),
                                addressOf(before_, index) + offset);
}

Term MirFrames::addressOf(const llvm::MachineFunction& function, int index) const {
  const auto found = addresses_.find({&function, index});
  if (found == addresses_.end())
    throw Unsupported("stack object that the pass added");
  return found->second;
}

void MirFrames::enter(Wave& entry) const {
  provideScratch(before_, entry);
  provideScratch(after_, entry);
  const ir::FunctionInfo info = ir::infoOf(after_);
  const std::optional<Register> pointer = registerNamed(llvm::StringRef(info.stackPointer).upper());
  if (hasFrame_ && pointer && !info.isEntryFunction)
    entry.set(*pointer,
              shl(entry.launch().stackPointer,
                  ir::scalesStackPointer(entry.target()) ? llvm::Log2_32(entry.graph().waveSize()) : 0));
}

} // namespace wavecheck
