#include "verify/proving/commands.h"

#include "semantics/state/call_record.h"
#include "semantics/state/fixed_function.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

using Kind = WaveCommand::Kind;
using Placed = SymbolicEffects::PlacedCommand;

constexpr std::string_view hintDiffers =
    "the sleeps, priorities or trace data may not be those of the source";
constexpr std::string_view upkeepMissing =
    "a wait or a cache operation that the source names may be missing from its place";
constexpr std::string_view callPassed = "an access may be on the wrong side of a call";
constexpr std::string_view calleeFindsOther = "a callee may not find in memory what the source has stored";
constexpr std::string_view helpersDiffer = "a helper lane may give a sample the wrong coordinates";

bool isVisible(const SymbolicAccess& access) {
  return access.kind != SymbolicAccess::Kind::Readable && !access.surelyOwn && !access.inSegment &&
         !access.access.invariant;
}

bool isInMemory(const SymbolicAccess& access) {
  const Term address = access.access.address;
  return access.access.space != Space::Private || !(call_record::holds(address) || isUnitOutput(address));
}

bool isOrdered(const SymbolicAccess& access, Kind by) {
  // Values show on which side of a call global memory is accessed.
  return isVisible(access) &&
         (by != Kind::Call ||
          (isInMemory(access) && access.access.space != Space::Global && !access.access.noAlias));
}

std::vector<const SymbolicAccess*> storesOpenTo(const Placed& call, llvm::ArrayRef<SymbolicAccess> accesses) {
  std::vector<const SymbolicAccess*> stores;
  for (const SymbolicAccess& access : accesses)
    if (access.kind == SymbolicAccess::Kind::Store && isOpenTo(call, access))
      stores.push_back(&access);
  return stores;
}

std::vector<const Placed*> ofKind(const SymbolicEffects& side, Kind kind) {
  std::vector<const Placed*> found;
  for (const Placed& command : side.commands)
    if (command.kind == kind)
      found.push_back(&command);
  return found;
}

class CommandChecker {
public:
  CommandChecker(const SymbolicEffects& source, const SymbolicEffects& target)
      : source_(source), target_(target) {}

  std::vector<Claim> claims;

  /// The two sides make these one for one.
  void pair(Kind kind, std::string_view obstacle) {
    const auto wanted = ofKind(source_, kind), made = ofKind(target_, kind);
    for (const Placed* extra : llvm::drop_begin(made, std::min(wanted.size(), made.size())))
      never(extra->guard, obstacle);
    for (const auto [index, each] : llvm::enumerate(wanted)) {
      const Placed* twin = index < made.size() ? made[index] : nullptr;
      if (!twin || twin->name != each->name || !windowOf(*each).holds(*twin)) {
        never(each->guard.like(1), obstacle);
        continue;
      }
      never(each->guard ^ twin->guard, obstacle);
      if (each->operand)
        never(each->guard & ne(each->operand, twin->operand), obstacle);
    }
  }

  /// The compiler adds waits and cache operations of its own, and merges waits in any order.
  void findUpkeep() {
    size_t afterAll = 0, afterCaches = 0;
    for (const Placed& wanted : source_.commands) {
      if (wanted.kind != Kind::Wait && wanted.kind != Kind::Cache)
        continue;
      const Window window = windowOf(wanted);
      Term isMade = wanted.guard.like(0);
      std::optional<size_t> first;
      for (size_t index = wanted.kind == Kind::Wait ? afterCaches : afterAll; index < target_.commands.size();
           ++index) {
        const Placed& made = target_.commands[index];
        if (made.kind != wanted.kind || made.name != wanted.name || !window.holds(made) ||
            (wanted.operand && !ule(made.operand, wanted.operand).isOnes()))
          continue;
        isMade = isMade | made.guard;
        first = first.value_or(index);
      }
      never(wanted.guard & ~isMade, upkeepMissing);
      afterAll = std::max(afterAll, first.value_or(0));
      afterCaches = wanted.kind == Kind::Cache ? afterAll : afterCaches;
    }
  }

  /// The operand of a call is its number among those of its lane.
  void compareMemoryAtCalls() {
    const auto calls = ofKind(target_, Kind::Call);
    for (const Placed* wanted : ofKind(source_, Kind::Call))
      for (const Placed* made : calls)
        if (const Term both = wanted->guard & made->guard & eq(wanted->operand, made->operand);
            !both.isZero())
          compareMemory(*wanted, *made, both);
  }

  void compareHelperLanes() {
    const auto samples = ofKind(source_, Kind::Gradients);
    for (const Placed* made : ofKind(target_, Kind::Gradients)) {
      Term differs = made->guard;
      for (const Placed* wanted : samples)
        if (wanted->name == made->name && wanted->operand.width() == made->operand.width())
          differs = differs & ne(wanted->operand, given(made->guard, made->operand));
      never(differs, helpersDiffer, Claim::Lanes::Inactive);
    }
  }

private:
  /// Places among the target's accesses.
  struct Window {
    size_t first = 0;
    size_t last = SIZE_MAX;

    bool holds(const Placed& command) const { return first <= command.access && command.access <= last; }
  };

  void never(Term condition, std::string_view obstacle, Claim::Lanes lanes = Claim::Lanes::Active) {
    if (!condition.isZero())
      claims.push_back(plainFormClaim(condition, obstacle, lanes));
  }

  void compareMemory(const Placed& wanted, const Placed& made, Term lanes) {
    const auto inSource = storesOpenTo(wanted, llvm::ArrayRef(source_.accesses).take_front(wanted.access));
    const auto inTarget = storesOpenTo(made, llvm::ArrayRef(target_.accesses).take_front(made.access));
    if (inSource.empty() && inTarget.empty())
      return;
    for (const SymbolicAccess* place : storesOpenTo(wanted, source_.accesses)) {
      const Term atFirst = lanes.graph().junk(8 * place->access.bytes, Scope::Lane);
      const auto before = [&](const SymbolicAccess& piece) {
        return extract(atFirst, 8 * distance(*place, piece), 8 * piece.access.bytes);
      };
      const Bytes expected = source_.readAfter(*place, inSource, before);
      const Term actual = target_.readAfter(*place, inTarget, before).bits;
      for (unsigned i = 0; i < place->access.bytes && expected.bits != actual; ++i)
        claims.push_back({.premise = lanes & place->access.guard & ~place->own & ~bit(expected.poison, i),
                          .expected = extract(expected.bits, 8 * i, 8),
                          .actual = extract(actual, 8 * i, 8),
                          .obstacle = calleeFindsOther});
    }
  }

  /// Where the target may make a command of the source. Bytes that the source accesses on both sides of it
  /// must be accessed on both sides.
  Window windowOf(const Placed& command) const {
    Window window;
    const llvm::ArrayRef wanted(source_.accesses);
    for (const auto [index, made] : llvm::enumerate(target_.accesses)) {
      const auto isTwin = [&](const SymbolicAccess& access) {
        return access.kind == made.kind && overlap(access, made);
      };
      const auto isOrderedTwin = [&](const SymbolicAccess& access) {
        return isTwin(access) && isOrdered(access, command.kind);
      };
      const bool isEarlier = llvm::any_of(wanted.take_front(command.access), isOrderedTwin);
      const bool isLater = llvm::any_of(wanted.drop_front(command.access), isOrderedTwin);
      if (isEarlier &&
          (!isLater || llvm::none_of(llvm::ArrayRef(target_.accesses).take_front(index), isTwin)))
        window.first = index + 1;
      if (isLater && (!isEarlier || llvm::none_of(llvm::drop_begin(target_.accesses, index + 1), isTwin)))
        window.last = std::min(window.last, index);
    }
    return window;
  }

  const SymbolicEffects& source_;
  const SymbolicEffects& target_;
};

} // namespace

bool isOpenTo(const WaveCommand& call, const SymbolicAccess& access) {
  return isVisible(access) && isInMemory(access) &&
         (access.access.space != Space::Global || call.name == call_record::sharesGlobalMemory);
}

std::vector<Claim> commandClaims(const SymbolicEffects& source, const SymbolicEffects& target) {
  CommandChecker checker(source, target);
  checker.pair(Kind::Hint, hintDiffers);
  if (llvm::any_of(source.accesses,
                   [](const SymbolicAccess& access) { return isOrdered(access, Kind::Call); }))
    checker.pair(Kind::Call, callPassed);
  checker.compareMemoryAtCalls();
  checker.findUpkeep();
  checker.compareHelperLanes();
  return std::move(checker.claims);
}

} // namespace wavecheck
