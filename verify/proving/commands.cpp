#include "verify/proving/commands.h"

#include "semantics/state/call_record.h"
#include "semantics/state/fixed_function.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace wavecheck {
namespace {

using Kind = WaveCommand::Kind;
using Placed = SymbolicEffects::PlacedCommand;

constexpr std::string_view hintDiffers =
    "the sleeps, priorities or trace data may not be those of the source";
constexpr std::string_view upkeepMissing =
    "a wait, a no-op or a cache operation that the source names may be missing from its place";
constexpr std::string_view callPassed = "an access may be on the wrong side of a call";
constexpr std::string_view calleeFindsOther = "a callee may not find in memory what the source has stored";
constexpr std::string_view pureCallDiffers =
    "the calls of a function that touches no memory may not be those of the source";
constexpr std::string_view storePassed =
    "a store may be on the wrong side of a message, a request or an export";

bool isVisible(const SymbolicAccess& access) {
  return access.kind != SymbolicAccess::Kind::Readable && !access.surelyOwn && !access.inSegment &&
         !access.access.invariant;
}

bool isInMemory(const SymbolicAccess& access) {
  const Term address = access.access.address;
  return access.access.space != Space::Private || !(call_record::holds(address) || isUnitOutput(address));
}

bool isStoreToMemory(const SymbolicAccess& access) {
  return access.kind == SymbolicAccess::Kind::Store && isVisible(access) && isInMemory(access) &&
         access.access.space != Space::Private;
}

/// How many of the commands with this name a lane makes.
Term countOf(llvm::ArrayRef<const Placed*> commands, const Placed& like) {
  Term count = like.guard.graph().constant(16, 0);
  for (const Placed* command : commands)
    if (command->name == like.name)
      count = count + zext(command->guard, 16);
  return count;
}

Term callsBefore(const SymbolicEffects& side, size_t access) {
  Term count = side.accesses[access].flat.graph().constant(16, 0);
  for (const Placed* call : ofKind(side, Kind::Call))
    if (call->access <= access)
      count = count + zext(call->guard, 16);
  return count;
}

/// The lanes in which one of `commands` has the operand of `like`.
Term lanesWithTwin(llvm::ArrayRef<const Placed*> commands, const Placed& like) {
  Term lanes = like.guard.like(0);
  for (const Placed* command : commands)
    lanes = lanes | (command->guard & eq(command->operand, like.operand));
  return lanes;
}

bool isOrdered(const SymbolicAccess& access, Kind by) {
  // Values show on which side of a call global memory is accessed.
  return isVisible(access) &&
         (by != Kind::Call || isRequest(access) ||
          (isInMemory(access) && access.access.space != Space::Global && !access.access.noAlias));
}

std::vector<const SymbolicAccess*> storesOpenTo(const Placed& call, llvm::ArrayRef<SymbolicAccess> accesses) {
  std::vector<const SymbolicAccess*> stores;
  for (const SymbolicAccess& access : accesses)
    if (access.kind == SymbolicAccess::Kind::Store && isOpenTo(call, access))
      stores.push_back(&access);
  return stores;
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
      if (!twin || twin->name != each->name || !windowOf(*each).holds(twin->access)) {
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
        if (made.kind != wanted.kind || made.name != wanted.name || !window.holds(made.access) ||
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

  /// The address of a global access holds the number of calls before it, which code could make up for.
  void countCallsBeforeAccesses() {
    const auto calls = ofKind(source_, Kind::Call);
    if (calls.empty() || calls.front()->name == call_record::sharesGlobalMemory)
      return;
    for (const auto [index, wanted] : llvm::enumerate(source_.accesses))
      for (const auto [place, made] : llvm::enumerate(target_.accesses))
        if (wanted.access.space == Space::Global && isVisible(wanted) && made.kind == wanted.kind &&
            overlap(made, wanted))
          never(wanted.access.guard & made.access.guard &
                    ne(callsBefore(source_, index), callsBefore(target_, place)),
                callPassed);
  }

  /// Only waits can be merged.
  void countUpkeep() {
    const auto wanted = ofKind(source_, Kind::Cache), made = ofKind(target_, Kind::Cache);
    llvm::StringMap<unsigned> seen;
    for (const Placed* each : wanted)
      if (++seen[each->name] == 2)
        never(ult(countOf(made, *each), countOf(wanted, *each)), upkeepMissing);
  }

  /// Such a callee may be undefined for other arguments than the source's, and may never return.
  void comparePureCalls() {
    const auto wanted = ofKind(source_, Kind::PureCall), made = ofKind(target_, Kind::PureCall);
    for (const Placed* call : made)
      never(call->guard & ~lanesWithTwin(wanted, *call), pureCallDiffers);
    for (const Placed* call : wanted)
      if (call->served)
        never(call->served & ~lanesWithTwin(made, *call), pureCallDiffers);
  }

  /// Whoever gets a request may go on to read memory. Exports are ordered only by a release.
  void keepStoresToRequests() {
    for (const auto [index, wanted] : llvm::enumerate(source_.accesses)) {
      const auto isEarlierRelease = [&](const SymbolicEffects::OrderPoint& point) {
        return point.releases && point.access <= index;
      };
      if (!isRequest(wanted) || !wanted.access.isVolatile ||
          (wanted.access.rigour == Rigour::Counted && llvm::none_of(source_.orderPoints, isEarlierRelease)))
        continue;
      const auto isTwin = [&](const SymbolicAccess& other) {
        return isRequest(other) && overlap(other, wanted);
      };
      auto earlier = llvm::count_if(llvm::ArrayRef(source_.accesses).take_front(index), isTwin);
      for (const auto [place, made] : llvm::enumerate(target_.accesses))
        if (isTwin(made) && earlier-- == 0 && !windowAt(index, isStoreToMemory).holds(place))
          never(wanted.access.guard, storePassed);
    }
  }

private:
  /// Places among the target's accesses.
  struct Window {
    size_t first = 0;
    size_t last = SIZE_MAX;

    bool holds(size_t place) const { return first <= place && place <= last; }
  };

  void never(Term condition, std::string_view obstacle) {
    if (!condition.isZero())
      claims.push_back(plainFormClaim(condition, obstacle));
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

  Window windowOf(const Placed& command) const {
    return windowAt(command.access,
                    [&](const SymbolicAccess& access) { return isOrdered(access, command.kind); });
  }

  /// Where the target may do what the source does before its access `place`. Bytes that the source accesses
  /// on both sides of it must be accessed on both sides.
  Window windowAt(size_t place, llvm::function_ref<bool(const SymbolicAccess&)> counts) const {
    Window window;
    const llvm::ArrayRef wanted(source_.accesses);
    for (const auto [index, made] : llvm::enumerate(target_.accesses)) {
      const auto isTwin = [&](const SymbolicAccess& access) {
        return access.kind == made.kind && overlap(access, made);
      };
      const auto isOrderedTwin = [&](const SymbolicAccess& access) {
        return isTwin(access) && counts(access);
      };
      const bool isEarlier = llvm::any_of(wanted.take_front(place), isOrderedTwin);
      const bool isLater = llvm::any_of(wanted.drop_front(place), isOrderedTwin);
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

std::vector<const Placed*> ofKind(const SymbolicEffects& side, Kind kind) {
  std::vector<const Placed*> found;
  for (const Placed& command : side.commands)
    if (command.kind == kind)
      found.push_back(&command);
  return found;
}

bool isRequest(const SymbolicAccess& access) {
  return access.kind == SymbolicAccess::Kind::Store && access.access.space == Space::Private &&
         isUnitOutput(access.access.address);
}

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
  checker.countCallsBeforeAccesses();
  checker.findUpkeep();
  checker.countUpkeep();
  checker.comparePureCalls();
  checker.keepStoresToRequests();
  return std::move(checker.claims);
}

} // namespace wavecheck
