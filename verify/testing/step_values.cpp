#include "verify/testing/step_values.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

#include <bit>

namespace wavecheck {

uint64_t nextAtomicLanes(const Evaluator& evaluator, const Column& addresses, size_t first, uint64_t waiting,
                         bool backwards) {
  if (!addresses.perLane || llvm::has_single_bit(waiting) || waiting == 0)
    return backwards ? std::bit_floor(waiting) : waiting & -waiting;
  llvm::SmallDenseSet<uint64_t, 128> taken;
  uint64_t going = 0;
  while (waiting != 0) {
    const unsigned lane = backwards ? std::bit_width(waiting) - 1 : std::countr_zero(waiting);
    if (taken.insert(wordOf(evaluator, addresses, first + lane) / 8).second)
      going |= uint64_t{1} << lane;
    waiting &= ~(uint64_t{1} << lane);
  }
  return going;
}

TermMap<std::vector<Term>> originsInLoops(llvm::ArrayRef<Step> steps) {
  TermMap<std::vector<Term>> origins;
  for (const Step& step : steps)
    for (const Carried& carried : step.carried) {
      origins[carried.current.term] = {carried.next.term, carried.first.term};
      origins[carried.last.term] = {carried.next.term};
    }
  return origins;
}

std::optional<Format> storedFormat(const Step& step) {
  const llvm::Instruction* instruction = step.instruction;
  if (!llvm::isa_and_present<llvm::StoreInst, llvm::AtomicRMWInst>(instruction))
    return std::nullopt;
  switch (instruction->getAccessType()->getScalarType()->getTypeID()) {
  case llvm::Type::HalfTyID: return Format::Half;
  case llvm::Type::BFloatTyID: return Format::BFloat;
  case llvm::Type::FloatTyID: return Format::Single;
  case llvm::Type::DoubleTyID: return Format::Double;
  default: return std::nullopt;
  }
}

Access typedAccess(const Step& store) {
  Access access = store.access;
  if (const std::optional<Format> format = storedFormat(store)) {
    access.element = {Hint::Kind::Float, *format};
    access.elementBytes = widthOf(*format) / 8;
  }
  return access;
}

} // namespace wavecheck
