#include "verify/proving/claims.h"

#include "semantics/state/fixed_function.h"
#include "verify/proving/commands.h"
#include "verify/proving/gradients.h"
#include "verify/proving/handovers.h"
#include "verify/proving/own_volatiles.h"
#include "verify/proving/repeated_loads.h"

#include <map>
#include <set>

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;
using Accesses = std::vector<const SymbolicAccess*>;

Accesses visible(const SymbolicEffects& side, Kind kind) {
  Accesses found;
  for (const SymbolicAccess& access : side.accesses)
    if (access.kind == kind && !access.surelyOwn && !access.inSegment)
      found.push_back(&access);
  return found;
}

Term inAnyLane(Term condition) { return ne(ballot(condition), 0); }

/// Stores from one base, with none between them that might overlap in an unknown way.
std::vector<Accesses> runsOf(const Accesses& stores, const SymbolicEffects& side) {
  std::vector<Accesses> runs;
  for (const SymbolicAccess* store : stores) {
    auto run = runs.rbegin();
    while (run != runs.rend() && !sharesBase(*run->front(), *store) && !side.mayAlias(*run->front(), *store))
      ++run;
    if (run != runs.rend() && sharesBase(*run->front(), *store))
      run->push_back(store);
    else
      runs.push_back({store});
  }
  return runs;
}

class ClaimBuilder {
public:
  ClaimBuilder(const Launch& launch, SymbolicEffects& source, SymbolicEffects& target)
      : graph_(*launch.graph), active_(launch.active()), privateAperture_(launch.privateAperture),
        source_(source), target_(target), sourceStores_(visible(source, Kind::Store)),
        targetStores_(visible(target, Kind::Store)) {}

  std::vector<Claim> claims;

  void results(const Outcome& expected, const Outcome& actual) {
    const auto poison = [&](const Outcome& outcome, size_t i) {
      return i < outcome.poison.size() ? outcome.poison[i] : graph_.boolean(false);
    };
    for (size_t i = 0; i < expected.result.elements.size(); ++i) {
      claims.push_back({~poison(expected, i), expected.result.elements[i], actual.result.elements[i]});
      never(~poison(expected, i) & poison(actual, i));
    }
    for (const Outcome::Preserved& preserved : actual.preserved)
      for (const Claim::Lanes lanes : {Claim::Lanes::Active, Claim::Lanes::Inactive})
        if (lanes == Claim::Lanes::Active || preserved.where.perLane() || preserved.after.perLane())
          claims.push_back({preserved.where, preserved.before, preserved.after, lanes});
    for (const auto* conditions : {&source_.unmodelled, &target_.unmodelled, &target_.undefined})
      for (const Term condition : *conditions)
        neverInAnyLane(condition);
    // LLVM does not keep an index within its vector, and what then happens is assumed to do no harm.
    Term excused = graph_.boolean(false);
    for (const Term escapes : target_.escapingIndices.empty() ? std::vector<Term>() : source_.escapingIndices)
      excused = excused | escapes;
    for (const Term escapes : target_.escapingIndices)
      never(escapes & ~excused);
  }

  void plainForms() {
    for (const auto& [condition, reason] : target_.obstacles) {
      claims.push_back(plainFormClaim(condition, reason));
      if (condition.perLane())
        claims.push_back(plainFormClaim(condition, reason, Claim::Lanes::Inactive));
    }
  }

  void finalMemory() {
    std::vector<Accesses> sourceRuns = runsOf(sourceStores_, source_),
                          targetRuns = runsOf(targetStores_, target_);
    if (!alignRuns(sourceRuns, targetRuns)) {
      for (const SymbolicAccess* store : sourceStores_)
        forEachElement(*store, [&](const SymbolicAccess& element) {
          SymbolicAccess inTarget = target_.describe(Kind::Load, element.access);
          inTarget.surelyOwn = false;
          sameBytes(element.access.guard & ~element.own, source_.readNow(element), target_.readNow(inTarget));
        });
      return;
    }
    // Each run then has the same effect on both sides, whatever it finds in memory.
    for (size_t run = 0; run < sourceRuns.size(); ++run) {
      std::map<int64_t, Term> earlier;
      const auto before = [&](const SymbolicAccess& piece) {
        if (run == 0)
          return target_.initialValue(piece);
        std::vector<Term> bytes;
        for (unsigned i = 0; i < piece.access.bytes; ++i) {
          Term& byte = earlier[piece.at.offset + i];
          bytes.push_back(byte = byte ? byte : graph_.junk(8, Scope::Lane));
        }
        return join(bytes);
      };
      for (const SymbolicAccess* store : targetRuns[run])
        writesOnlyWithin(*store, sourceRuns[run]);
      for (const SymbolicAccess* store : sourceRuns[run])
        forEachElement(*store, [&](const SymbolicAccess& element) {
          sameBytes(element.access.guard, source_.readAfter(element, sourceRuns[run], before),
                    target_.readAfter(element, targetRuns[run], before));
        });
    }
  }

  /// The target writes only where the source does, and reads only near where it may.
  void footprint() {
    for (const SymbolicAccess* store : targetStores_) {
      neverInAnyLane(store->access.guard & ~store->own & ~active_);
      writesOnlyWithin(*store, sourceStores_);
    }
    Accesses touched = visible(source_, Kind::Load);
    llvm::append_range(touched, sourceStores_);
    Accesses readable = touched;
    llvm::append_range(readable, visible(source_, Kind::Readable));
    for (const SymbolicAccess* load : visible(target_, Kind::Load)) {
      // A promise about aliasing holds only for the accesses that the source really makes.
      const bool promised = target_.reliesOnPromise(*load);
      if (load->access.space == Space::Local && !promised)
        continue; // A stray LDS load gives zero, and harms nothing.
      if (load->access.guard.perLane() || load->access.address.perLane())
        neverInAnyLane(load->access.guard & ~load->own & ~active_);
      for (unsigned i = 0; i < load->access.bytes; ++i) {
        const SymbolicAccess byte = load->part(i, 1);
        const bool mustBeTouched = promised && target_.isPromised(byte);
        never(load->access.guard & ~load->own &
              ~covered(byte, promised ? touched : readable, !mustBeTouched));
      }
    }
  }

  /// A volatile atomic is made, and no atomic becomes a plain store where other lanes could see that.
  void atomicsStayAtomic() {
    for (const SymbolicAccess* atomic : sourceStores_) {
      if (!atomic->isAtomic)
        continue;
      if (atomic->access.isVolatile)
        never(atomic->access.guard & ~atomic->own & ~covered(atomic->part(0, 1), targetStores_, false));
      const auto isPlainTwin = [&](const SymbolicAccess* store) {
        return !store->isAtomic && overlap(*store, *atomic);
      };
      if (std::ranges::none_of(sourceStores_, isPlainTwin)) {
        for (const SymbolicAccess* store : llvm::make_filter_range(targetStores_, isPlainTwin))
          never(store->access.guard & ~isPrivate(*store));
        continue;
      }
      // The source's own plain store does not excuse the lanes that make the atomic.
      Accesses made = targetStores_;
      std::erase_if(made, [](const SymbolicAccess* store) { return !store->isAtomic; });
      never(atomic->access.guard & ~atomic->own & ~isPrivate(*atomic) &
            ne(atomic->value.bits, atomic->replaced) & ~covered(atomic->part(0, 1), made, false));
    }
  }

  /// Other waves may read what an atomic leaves, though the final memory does not show it.
  void overwrittenAtomics() {
    const auto isOverwritten = [&](const SymbolicAccess* const& store) {
      const llvm::ArrayRef later =
          llvm::ArrayRef(sourceStores_).drop_front(&store - sourceStores_.data() + 1);
      return store->isAtomic && std::ranges::any_of(later, [&](const SymbolicAccess* other) {
               return sharesBase(*store, *other) ? overlap(*store, *other) : other->isAtomic;
             });
    };
    if (std::ranges::none_of(sourceStores_, isOverwritten))
      return;
    for (const SymbolicAccess* made : targetStores_)
      for (unsigned i = 0; made->isAtomic && i < made->access.bytes; ++i) {
        const SymbolicAccess byte = made->part(i, 1);
        never(made->access.guard & ~made->own & ne(byte.value.bits, extract(made->replaced, 8 * i, 8)) &
              ~isWrittenBySource(byte));
      }
  }

  /// Other waves may also read an unordered store's bytes at any time.
  void unorderedStores() {
    for (const SymbolicAccess* wanted : sourceStores_) {
      if (wanted->access.isVolatile || wanted->access.rigour != Rigour::Relaxed)
        continue;
      for (const SymbolicAccess* made : targetStores_)
        for (unsigned i = 0; overlap(*made, *wanted) && i < made->access.bytes; ++i)
          if (const SymbolicAccess byte = made->part(i, 1); holdsByteOf(*wanted, byte))
            never(wanted->access.guard & made->access.guard & ~isWrittenBySource(byte));
    }
  }

  /// No byte of a volatile access is accessed more often than in the source.
  void volatileCounts() {
    std::set<std::tuple<Kind, unsigned, int64_t>> counted;
    for (const SymbolicAccess& wanted : source_.accesses) {
      if (!wanted.access.isVolatile || wanted.surelyOwn || wanted.inSegment ||
          wanted.kind == Kind::Readable || (wanted.isAtomic && wanted.kind == Kind::Load))
        continue;
      for (const SymbolicAccess& made : target_.accesses) {
        if (made.kind != wanted.kind || !overlap(made, wanted))
          continue;
        const SymbolicAccess byte = (holdsByteOf(wanted, made) ? made : wanted).part(0, 1);
        if (counted.emplace(byte.kind, byte.at.base.id(), byte.at.offset).second)
          compareCounts(byte);
      }
      if (wanted.access.rigour == Rigour::Counted &&
          counted.emplace(wanted.kind, wanted.at.base.id(), wanted.at.offset).second)
        compareCounts(wanted.part(0, 1));
    }
  }

  /// Pairs each byte of each volatile access with the first fitting one after the last access's.
  bool volatileOrder() {
    auto start = target_.accesses.begin();
    for (const SymbolicAccess& wanted : source_.accesses) {
      if (!wanted.access.isVolatile || wanted.surelyOwn || wanted.kind == Kind::Readable ||
          wanted.access.rigour == Rigour::Counted)
        continue;
      if (wanted.isAtomic) {
        // One on part of a word has another address in the target, and so is only checked to be there.
        const auto isTwin = [&](const SymbolicAccess& access) {
          return access.isAtomic && access.kind == wanted.kind && holdsByteOf(access, wanted);
        };
        if (const auto made = std::find_if(start, target_.accesses.end(), isTwin);
            made != target_.accesses.end()) {
          never(wanted.access.guard & ~made->access.guard & ~isPrivate(wanted));
          start = made + 1;
        } else if (std::ranges::any_of(target_.accesses, isTwin)) {
          return false;
        }
        continue;
      }
      auto end = start;
      for (unsigned i = 0, bytes = 0; i < wanted.access.bytes; i += bytes) {
        const SymbolicAccess first = wanted.part(i, 1);
        const auto made = std::find_if(start, target_.accesses.end(), [&](const SymbolicAccess& access) {
          return access.kind == wanted.kind && holdsByteOf(access, first);
        });
        if (made == target_.accesses.end())
          return false;
        const auto into = unsigned(distance(*made, first));
        bytes = std::min(wanted.access.bytes - i, made->access.bytes - into);
        // An atomic access is made in one piece, and so is a volatile one of an aligned word or half.
        const bool isWhole =
            wanted.access.bytes <= std::min(wanted.access.alignment, 4U) && wanted.access.bytes != 3;
        if ((wanted.access.rigour != Rigour::Volatile || isWhole) && bytes != wanted.access.bytes)
          return false;
        never(wanted.access.guard & ~made->access.guard);
        if (wanted.kind == Kind::Store)
          sameBytes(wanted.access.guard, wanted.part(i, bytes).value, made->part(into, bytes).value);
        end = std::max(end, made + 1);
      }
      start = end;
    }
    return true;
  }

private:
  void never(Term condition, Claim::Lanes lanes = Claim::Lanes::Active) {
    if (!condition.isZero() && (claims.empty() || claims.back().premise != condition ||
                                claims.back().lanes != lanes || !claims.back().actual.isOnes()))
      claims.push_back({condition, graph_.boolean(false), graph_.boolean(true), lanes});
  }

  void neverInAnyLane(Term condition) {
    never(condition);
    if (condition.perLane())
      never(condition, Claim::Lanes::Inactive);
  }

  Term isPrivate(const SymbolicAccess& access) const {
    return access.access.space == Space::Flat ? eq(extract(access.flat, 32, 32), privateAperture_)
                                              : graph_.boolean(access.access.space == Space::Private);
  }

  /// Whether `made` is a load of a word, or an atomic, that is wider than the neighbour of `byte` that it
  /// serves.
  bool servesNeighbour(const SymbolicAccess& made, const SymbolicAccess& byte,
                       const SymbolicAccess& neighbour) const {
    const auto servesItAlone = [&](const SymbolicAccess& other) {
      return other.kind == made.kind && holdsByteOf(other, neighbour) && !holdsByteOf(other, byte);
    };
    return (made.isAtomic || (made.kind == Kind::Load && made.access.bytes <= 4)) &&
           neighbour.kind == made.kind && holdsByteOf(made, neighbour) && !holdsByteOf(neighbour, byte) &&
           std::ranges::none_of(target_.accesses, servesItAlone);
  }

  void compareCounts(const SymbolicAccess& byte) {
    const auto isAlike = [&](const SymbolicAccess& access) {
      return access.kind == byte.kind && holdsByteOf(access, byte);
    };
    const auto zero = graph_.constant(16, 0);
    Term made = zero, allowed = zero, required = zero;
    bool byWholeWave = false;
    std::set<const SymbolicAccess*> neighbours;
    for (const SymbolicAccess& access : llvm::make_filter_range(target_.accesses, isAlike)) {
      bool mayRetry = false;
      for (const SymbolicAccess& neighbour : source_.accesses)
        if (servesNeighbour(access, byte, neighbour)) {
          mayRetry |= access.isAtomic;
          if (!access.isAtomic)
            neighbours.insert(&neighbour);
        }
      if (mayRetry)
        continue;
      made = made + zext(access.access.guard, 16);
      byWholeWave |= !access.access.guard.perLane();
    }
    for (const SymbolicAccess& access : source_.accesses) {
      if (!isAlike(access) && !neighbours.contains(&access))
        continue;
      allowed = allowed + zext(byWholeWave ? inAnyLane(access.access.guard) : access.access.guard, 16);
      if (access.access.isVolatile && access.access.rigour == Rigour::Counted)
        required = required + zext(access.access.guard, 16);
    }
    never(ugt(made, allowed));
    never(ult(made, required));
    if (byte.access.rigour == Rigour::Counted && isUnitOutput(byte.access.address))
      compareCountsOfWave(byte);
  }

  /// An export is the whole wave's, so it cannot be made for some of its lanes at a time.
  void compareCountsOfWave(const SymbolicAccess& byte) {
    const auto isAlike = [&](const SymbolicAccess& access) { return holdsByteOf(access, byte); };
    const auto count = [&](const SymbolicEffects& side) {
      Term sum = graph_.constant(16, 0);
      for (const SymbolicAccess& access : llvm::make_filter_range(side.accesses, isAlike))
        sum = sum + zext(inAnyLane(access.access.guard), 16);
      return sum;
    };
    if (llvm::count_if(target_.accesses, isAlike) > llvm::count_if(source_.accesses, isAlike))
      claims.push_back(plainFormClaim(ugt(count(target_), count(source_)), "an export may be made in parts"));
  }

  /// The condition that some store of the source gives the byte this value.
  Term isWrittenBySource(const SymbolicAccess& byte) const {
    const bool hasTwin = std::ranges::any_of(
        sourceStores_, [&](const SymbolicAccess* store) { return holdsByteOf(*store, byte); });
    Term written = graph_.boolean(false);
    for (const SymbolicAccess* store : sourceStores_)
      for (unsigned i = 0; i < store->access.bytes; ++i)
        if (const SymbolicAccess part = store->part(i, 1); !hasTwin || holdsByteOf(part, byte))
          written =
              written | (store->access.guard & (hasTwin ? graph_.boolean(true) : eq(part.flat, byte.flat)) &
                         (part.value.poison | eq(part.value.bits, byte.value.bits)));
    return written;
  }

  /// An atomic on a whole word may stand for one on a part of it, if it leaves the rest as it was.
  void writesOnlyWithin(const SymbolicAccess& store, const Accesses& allowed) {
    for (unsigned i = 0; i < store.access.bytes; ++i) {
      const SymbolicAccess byte = store.part(i, 1);
      const Term changes =
          store.isAtomic ? ne(byte.value.bits, extract(store.replaced, 8 * i, 8)) : graph_.boolean(true);
      never(store.access.guard & ~store.own & ~covered(byte, allowed, false) & changes);
    }
  }

  static void forEachElement(const SymbolicAccess& store,
                             llvm::function_ref<void(const SymbolicAccess&)> action) {
    const unsigned size = store.access.bytes, element = store.access.elementBytes;
    const unsigned step = element != 0 && size % element == 0 ? element : size;
    for (unsigned done = 0; done < size; done += step)
      action(store.part(done, step));
  }

  void sameBytes(Term guard, Bytes expected, Bytes actual) {
    const unsigned bytes = expected.poison.width();
    const unsigned step = expected.poison == sext(bit(expected.poison, 0), bytes) ? bytes : 1;
    for (unsigned i = 0; i < bytes; i += step) {
      const Term premise = guard & ~bit(expected.poison, i);
      claims.push_back(
          {premise, extract(expected.bits, 8 * i, 8 * step), extract(actual.bits, 8 * i, 8 * step)});
      never(premise & ne(extract(actual.poison, i, step), 0));
    }
  }

  /// Orders the target's runs like the source's, if only runs that cannot overlap have to pass each other.
  bool alignRuns(const std::vector<Accesses>& sourceRuns, std::vector<Accesses>& targetRuns) const {
    const auto unsure = [](const SymbolicAccess* store) { return store->mayBeOwn && !store->own.isZero(); };
    if (std::ranges::any_of(sourceStores_, unsure))
      return false;
    for (size_t run = 0; run < sourceRuns.size(); ++run) {
      const SymbolicAccess& wanted = *sourceRuns[run].front();
      auto found = targetRuns.begin() + run;
      while (found != targetRuns.end() && !sharesBase(*found->front(), wanted) &&
             !target_.mayAlias(*found->front(), wanted))
        ++found;
      if (found == targetRuns.end() || !sharesBase(*found->front(), wanted))
        targetRuns.emplace(targetRuns.begin() + run); // A store of poison needs no twin.
      else
        std::rotate(targetRuns.begin() + run, found, found + 1);
    }
    return targetRuns.size() == sourceRuns.size();
  }

  /// The condition that the source touches `byte`: in this lane, or for a whole wave's access in any.
  Term covered(const SymbolicAccess& byte, const Accesses& accesses, bool wholeBlock) const {
    const auto guardOf = [&](const SymbolicAccess& access) {
      const bool anyLane = !byte.access.guard.perLane() && !access.access.address.perLane();
      return anyLane ? inAnyLane(access.access.guard) : access.access.guard;
    };
    const auto blockOf = [&](const SymbolicAccess& access) {
      return wholeBlock ? readableBlock(access.access) : 1;
    };
    Term near = graph_.boolean(false);
    for (const SymbolicAccess* access : accesses) {
      // Only the stated alignment is known here. The rest of a word's block is left to the general case.
      const uint64_t extent = llvm::alignTo(
          access->access.bytes, wholeBlock ? std::min(access->access.alignment, blockOf(*access)) : 1);
      if (sharesBase(*access, byte) && uint64_t(distance(*access, byte)) < extent)
        near = near | guardOf(*access);
    }
    if (!near.isZero())
      return near;
    Term below = near, above = near;
    for (const SymbolicAccess* access : accesses) {
      if (wholeBlock && sharesBase(*access, byte)) {
        const int64_t ahead = distance(byte, *access);
        if (ahead > 0 && ahead <= readableGap / 2)
          above = above | guardOf(*access);
        if (ahead < 0 && ahead + access->access.bytes > -int64_t{readableGap / 2})
          below = below | guardOf(*access);
      } else if (access->access.isVolatile && !access->isAtomic) {
        continue; // Only accesses from its own base are counted against it.
      }
      const int64_t block = blockOf(*access);
      const Term first = access->flat & -block,
                 last = (access->flat + (access->access.bytes - 1)) | (block - 1);
      near = near | (guardOf(*access) & ule(byte.flat - first, last - first));
    }
    return near | (below & above);
  }

  Graph& graph_;
  Term active_;
  Term privateAperture_;
  SymbolicEffects& source_;
  SymbolicEffects& target_;
  Accesses sourceStores_;
  Accesses targetStores_;
};

} // namespace

Claim plainFormClaim(Term condition, std::string_view obstacle, Claim::Lanes lanes) {
  return {.premise = condition,
          .expected = condition.like(0),
          .actual = condition.like(1),
          .lanes = lanes,
          .obstacle = obstacle};
}

std::optional<std::vector<Claim>> refinementClaims(const Launch& launch, SymbolicEffects& source,
                                                   const Outcome& expected, SymbolicEffects& target,
                                                   const Outcome& actual) {
  ClaimBuilder builder(launch, source, target);
  builder.results(expected, actual);
  builder.finalMemory();
  builder.footprint();
  if (!builder.volatileOrder())
    return {};
  builder.volatileCounts();
  builder.atomicsStayAtomic();
  builder.overwrittenAtomics();
  builder.unorderedStores();
  // These come last, since a fault that a run can show says more.
  builder.plainForms();
  llvm::append_range(builder.claims, commandClaims(source, target));
  if (launch.comparesCommands) {
    llvm::append_range(builder.claims, ownVolatileClaims(source, target));
    llvm::append_range(builder.claims, gradientClaims(launch, source, target));
    llvm::append_range(builder.claims, repeatedLoadClaims(source, target));
    llvm::append_range(builder.claims, handoverClaims(source, target));
  }
  return std::move(builder.claims);
}

std::vector<Claim> retryClaims(const Launch& launch, SymbolicEffects& source, const Outcome& expected,
                               SymbolicEffects& target, const Outcome& actual) {
  ClaimBuilder builder(launch, source, target);
  builder.results(expected, actual);
  builder.finalMemory();
  builder.footprint();
  builder.atomicsStayAtomic();
  builder.plainForms();
  return std::move(builder.claims);
}

} // namespace wavecheck
