#include "verify/comparisons/retry_loops.h"

#include "semantics/isa/description.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace wavecheck {
namespace {

/// Sixteen bits of a register.
using Half = std::pair<RegisterFile, unsigned>;
using Halves = std::set<Half>;
constexpr Half scc{RegisterFile::Null, 0};

void insert(Halves& halves, const Register& reg) {
  for (unsigned half = 0; half < 2 * reg.count && reg.file != RegisterFile::Exec; ++half)
    if (reg.half != (half % 2 == 0 ? RegisterHalf::High : RegisterHalf::Low))
      halves.emplace(reg.file, 2 * reg.index + half);
}

/// What an instruction computes from, and what it changes, but for EXEC.
struct Flow {
  explicit Flow(const Description& description) {
    for (const RegisterUse& use : description.reads)
      if (use.role != OperandRole::Kept || use.reg.half == RegisterHalf::Whole)
        insert(reads, use.reg);
    for (const RegisterUse& use : description.writes)
      insert(writes, use.reg);
    if (description.readsScc)
      reads.insert(scc);
    if (description.writesScc)
      writes.insert(scc);
  }

  Halves reads;
  Halves writes;
};

bool meet(const Halves& a, const Halves& b) {
  return llvm::any_of(a, [&](const Half& half) { return b.contains(half); });
}

bool findsValue(const Description& description) {
  return description.memory == MemoryClass::Atomic && description.returnsData;
}

/// One block with one atomic, which stores nothing else and narrows EXEC at most once.
bool isPlain(llvm::ArrayRef<Description> loop) {
  const auto count = [&](auto test) { return llvm::count_if(loop, test); };
  return count([](const Description& each) { return each.branching != Branching::None; }) == 1 &&
         count([](const Description& each) { return each.writesFile(RegisterFile::Exec); }) <= 1 &&
         count([](const Description& each) {
           return each.memory == MemoryClass::Store || each.memory == MemoryClass::Atomic || each.toLds ||
                  each.writesMode || each.hasAny({Trait::Indexed, Trait::SetRegister});
         }) == 1;
}

/// The mask of the lanes that are done. One instruction adds to it, and only the write of EXEC reads it.
Halves doneMaskOf(llvm::ArrayRef<Description> loop) {
  const auto* narrows =
      llvm::find_if(loop, [](const Description& each) { return each.writesFile(RegisterFile::Exec); });
  if (narrows == loop.end() || narrows->unit != ExecutionUnit::Salu)
    return {};
  const Halves mask = Flow(*narrows).reads;
  unsigned writers = 0;
  for (const Description& each : loop) {
    const Flow flow(each);
    writers += meet(flow.writes, mask);
    if (&each != narrows && meet(flow.reads, mask) && !meet(flow.writes, mask))
      return {};
  }
  return writers == 1 ? mask : Halves();
}

/// Whether a value that one round leaves to the next is made from what the round before left to it.
bool carriesHistory(llvm::ArrayRef<Description> loop) {
  Halves inherited, fromEarlier, defined;
  for (const Description& each : loop)
    fromEarlier.merge(Flow(each).writes);
  for (const Description& each : loop) {
    const Flow flow(each);
    const bool readsEarlier = meet(flow.reads, fromEarlier) && !findsValue(each);
    for (const Half& half : flow.reads)
      if (!defined.contains(half))
        inherited.insert(half);
    for (const Half& half : flow.writes) {
      defined.insert(half);
      if (readsEarlier)
        fromEarlier.insert(half);
      else
        fromEarlier.erase(half);
    }
  }
  for (const Half& half : doneMaskOf(loop))
    fromEarlier.erase(half);
  return meet(inherited, fromEarlier);
}

} // namespace

bool remembersTries(const FunctionBlocks& flow, const Target& target, bool onlyInnermost) {
  std::vector<Description> described;
  described.reserve(flow.code().instructions.size());
  for (const Instruction& instruction : flow.code().instructions)
    described.push_back(describeInstruction(instruction, target));
  for (size_t atomic = 0; atomic < described.size(); ++atomic) {
    if (!findsValue(described[atomic]) || !flow.leadsTo(atomic, atomic))
      continue;
    size_t last = atomic;
    while (described[last].branching == Branching::None)
      ++last;
    const size_t header = flow.after(last).back();
    if (header > atomic || (!onlyInnermost && flow.after(last).size() > 1 && flow.leadsTo(last + 1, atomic)))
      return true;
    const llvm::ArrayRef loop = llvm::ArrayRef(described).slice(header, last + 1 - header);
    if (!isPlain(loop) || carriesHistory(loop))
      return true;
  }
  return false;
}

} // namespace wavecheck
