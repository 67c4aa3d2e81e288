#include "verify/proving/counterparts.h"

#include "verify/core/terms.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;
using Accesses = std::vector<const SymbolicAccess*>;

/// Whether no two lie in different arms of a branch, which the code may lay out either way.
bool areInSequence(const Accesses& accesses) {
  return std::ranges::adjacent_find(accesses, [](const SymbolicAccess* a, const SymbolicAccess* b) {
           return !implies(a->access.guard, b->access.guard) && !implies(b->access.guard, a->access.guard);
         }) == accesses.end();
}

class Matcher {
public:
  Matcher(const SymbolicEffects& source, const SymbolicEffects& target, Counterparts& counterparts)
      : source_(source), target_(target), counterparts_(counterparts) {}

  /// Pairs the accesses that have no counterpart yet, within each group of those that have a key in common.
  void pairBy(auto keysOf) {
    struct Group {
      Accesses wanted, made;
    };
    std::map<typename decltype(keysOf(SymbolicAccess()))::value_type, Group> groups;
    for (const auto& [side, list] : {std::pair(&source_, &Group::wanted), std::pair(&target_, &Group::made)})
      for (const SymbolicAccess& access : side->accesses)
        if (access.kind != Kind::Readable && access.access.space != Space::Private && !access.inSegment &&
            !paired_.contains(&access))
          for (const auto& key : keysOf(access))
            (groups[key].*list).push_back(&access);
    for (const Group& group : llvm::make_second_range(groups)) {
      const bool isInTurn = group.wanted.size() == group.made.size() && areInSequence(group.wanted);
      const llvm::ArrayRef all(group.wanted);
      for (const auto [index, made] : llvm::enumerate(group.made))
        for (const SymbolicAccess* wanted : isInTurn ? all.slice(index, 1) : all)
          pair(*wanted, *made);
    }
  }

private:
  void pair(const SymbolicAccess& wanted, const SymbolicAccess& made) {
    paired_.insert(&wanted);
    paired_.insert(&made);
    if (wanted.instruction && made.line != 0)
      counterparts_[made.line].insert(wanted.instruction);
  }

  const SymbolicEffects& source_;
  const SymbolicEffects& target_;
  Counterparts& counterparts_;
  llvm::DenseSet<const SymbolicAccess*> paired_;
};

} // namespace

void addCounterparts(const SymbolicEffects& source, const SymbolicEffects& target,
                     Counterparts& counterparts) {
  Matcher matcher(source, target, counterparts);
  // An atomic operation may become a load, and an atomic load or store an operation.
  for (const bool atomicsApart : {true, false})
    matcher.pairBy([&](const SymbolicAccess& access) {
      std::vector<std::tuple<Kind, bool, unsigned, uint64_t>> bytes;
      bytes.reserve(access.access.bytes);
      for (unsigned index = 0; index < access.access.bytes; ++index)
        bytes.emplace_back(access.kind, atomicsApart && access.isAtomic, access.at.base.id(),
                           uint64_t(access.at.offset) + index);
      return bytes;
    });
  // The code has addresses of its own for a kernel's LDS variables, and for the word around a narrow atomic.
  matcher.pairBy([](const SymbolicAccess& access) {
    return std::array{std::tuple(access.kind, access.isAtomic, access.access.space == Space::Local)};
  });
}

} // namespace wavecheck
