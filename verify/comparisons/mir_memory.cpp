#include "verify/comparisons/mir_memory.h"

#include <llvm/IR/Function.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using llvm::MachineMemOperand;

constexpr std::string_view loadNote = "load", storeNote = "store";

bool isFence(const MachineInstr& instruction) {
  return opcodeName(instruction) == "ATOMIC_FENCE" || opcodeName(instruction) == "G_FENCE";
}

/// In words, a fence or an access that is at least as strong as `weakest`; or nothing.
std::string orderingIn(const MachineInstr& instruction, llvm::AtomicOrdering weakest) {
  const auto describe = [&](const std::string& what, llvm::AtomicOrdering ordering, int64_t id) {
    const llvm::StringRef scope =
        instruction.getMF()->getFunction().getContext().getSyncScopeName(id).value_or("an unknown");
    return what + " that is " + llvm::toIRString(ordering) + " in " +
           (scope.empty() ? "system" : scope.str()) + " scope";
  };
  if (isFence(instruction))
    return describe("a fence", llvm::AtomicOrdering(instruction.getOperand(0).getImm() & 7),
                    instruction.getOperand(1).getImm());
  for (const MachineMemOperand* memory : instruction.memoperands())
    if (llvm::to_underlying(memory->getMergedOrdering()) >= llvm::to_underlying(weakest))
      return describe("an access", memory->getMergedOrdering(), memory->getSyncScopeID());
  return {};
}

std::multiset<std::string> orderingsOf(const llvm::MachineFunction& function, llvm::AtomicOrdering weakest) {
  std::multiset<std::string> kinds;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    if (std::string kind = orderingIn(instruction, weakest); !kind.empty())
      kinds.insert(std::move(kind));
  });
  return kinds;
}

/// Words that two accesses share if their memory operands surely let them overlap. An access without any
/// may overlap all others, and has no words.
std::string placeOf(const MachineInstr& instruction) {
  std::string place;
  llvm::raw_string_ostream out(place);
  for (const MachineMemOperand* memory : instruction.memoperands())
    out << memory->getOpaqueValue() << ' ' << memory->getOffset() << ' ' << memory->getAddrSpace() << ' '
        << memory->isInvariant() << memory->getAAInfo().TBAA << memory->getAAInfo().Scope
        << memory->getAAInfo().NoAlias;
  return place;
}

} // namespace

void MemoryOperands::atLine(unsigned line, Term lanes) {
  RewritingEffects::atLine(line, lanes);
  instruction_ = code_.instructions()[line - 1];
}

Access MemoryOperands::described(Access access, bool reads, bool writes) {
  for (const MachineMemOperand* memory : instruction_->memoperands())
    if (reads && writes ? memory->isVolatile() : !memory->isUnordered()) {
      access.isVolatile = true;
      access.rigour = memory->isVolatile()                                          ? Rigour::Volatile
                      : llvm::isStrongerThanMonotonic(memory->getSuccessOrdering()) ? Rigour::Ordered
                                                                                    : Rigour::Relaxed;
    }
  // The low word is the same in a flat address and in that of its segment.
  if (tracesAccesses_)
    trace({placeOf(*instruction_), 0, std::string(writes ? storeNote : loadNote),
           concat(graph_.constant(32, access.bytes), trunc(access.address, 32)), access.guard});
  return access;
}

Bytes MemoryOperands::load(const Access& access) {
  return RewritingEffects::load(described(access, /*reads=*/true, /*writes=*/false));
}

void MemoryOperands::store(const Access& access, Bytes value) {
  RewritingEffects::store(described(access, /*reads=*/false, /*writes=*/true), value);
}

Term MemoryOperands::atomic(const Access& access, const std::function<Term(Term)>& update) {
  return RewritingEffects::atomic(described(access, /*reads=*/true, /*writes=*/true), update);
}

bool hasUndeclaredOverlap(llvm::ArrayRef<TraceLine> trace) {
  struct Users {
    std::set<std::string_view> places;
    bool isWritten = false;
  };
  std::map<uint32_t, Users> bytes;
  for (const TraceLine& line : trace) {
    if ((line.name != loadNote && line.name != storeNote) || line.instruction.empty())
      continue;
    const uint64_t note = line.value.getZExtValue();
    for (uint32_t index = 0; index < note >> 32; ++index) {
      Users& users = bytes[uint32_t(note) + index];
      users.places.insert(line.instruction);
      users.isWritten |= line.name == storeNote;
      if (users.isWritten && users.places.size() > 1)
        return true;
    }
  }
  return false;
}

void MirOrderingLog::atLine(unsigned line, Term lanes) {
  OrderingLog::atLine(line, lanes);
  const MachineInstr& instruction = *code_.instructions()[line - 1];
  expect(orderingIn(instruction, llvm::AtomicOrdering::Acquire));
  if (isFence(instruction))
    logFence(laneBit(lanes));
}

bool ordersAccesses(const llvm::MachineFunction& function) {
  return !orderingsOf(function, llvm::AtomicOrdering::Acquire).empty();
}

bool hasOrderedAccesses(const llvm::MachineFunction& function) {
  bool found = false;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    found |= isFence(instruction) ||
             !llvm::all_of(instruction.memoperands(), std::mem_fn(&MachineMemOperand::isUnordered));
  });
  return found;
}

std::string lostOrdering(const llvm::MachineFunction& before, const llvm::MachineFunction& after) {
  std::vector<std::string> lost;
  std::ranges::set_difference(orderingsOf(before, llvm::AtomicOrdering::Monotonic),
                              orderingsOf(after, llvm::AtomicOrdering::Monotonic), std::back_inserter(lost));
  return lost.empty() ? "" : lost.front();
}

} // namespace wavecheck
