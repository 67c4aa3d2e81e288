#include "verify/proving/claims.h"

#include <map>

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;
using Accesses = std::vector<const SymbolicAccess*>;

Accesses visible(const SymbolicEffects& side, Kind kind) {
  Accesses found;
  for (const SymbolicAccess& access : side.accesses)
    if (access.kind == kind && !access.surelyOwn)
      found.push_back(&access);
  return found;
}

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
      : graph_(*launch.graph), active_(launch.active()), source_(source), target_(target),
        sourceStores_(visible(source, Kind::Store)), targetStores_(visible(target, Kind::Store)) {}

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
    Accesses readable = visible(source_, Kind::Load);
    for (const Accesses& more : {sourceStores_, visible(source_, Kind::Readable)})
      readable.insert(readable.end(), more.begin(), more.end());
    for (const SymbolicAccess* load : visible(target_, Kind::Load)) {
      if (load->access.space == Space::Local)
        continue; // A stray LDS load gives zero, and harms nothing.
      if (load->access.guard.perLane())
        neverInAnyLane(load->access.guard & ~load->own & ~active_);
      for (unsigned i = 0; i < load->access.bytes; ++i)
        never(load->access.guard & ~load->own & ~covered(load->part(i, 1), readable, true));
    }
  }

  /// Pairs each byte of each volatile access with the first fitting one after the last access's.
  bool volatileOrder() {
    auto start = target_.accesses.begin();
    std::set<const SymbolicAccess*> paired;
    for (const SymbolicAccess& wanted : source_.accesses) {
      if (!wanted.access.isVolatile || wanted.isAtomic || wanted.surelyOwn || wanted.kind == Kind::Readable)
        continue;
      auto end = start;
      for (unsigned i = 0, bytes = 0; i < wanted.access.bytes; i += bytes) {
        const SymbolicAccess first = wanted.part(i, 1);
        const auto made = std::find_if(start, target_.accesses.end(), [&](const SymbolicAccess& access) {
          return access.kind == wanted.kind && sharesBase(access, first) &&
                 uint64_t(distance(access, first)) < access.access.bytes;
        });
        if (made == target_.accesses.end())
          return false;
        const auto into = unsigned(distance(*made, first));
        bytes = std::min(wanted.access.bytes - i, made->access.bytes - into);
        never(wanted.access.guard & ~made->access.guard);
        if (wanted.kind == Kind::Store)
          sameBytes(wanted.access.guard, wanted.part(i, bytes).value, made->part(into, bytes).value);
        end = std::max(end, made + 1);
        paired.insert(&*made);
      }
      start = end;
    }
    for (const SymbolicAccess& access : target_.accesses)
      if (!paired.empty() && !paired.contains(&access) && !access.surelyOwn && !access.isAtomic &&
          touchesOnlyVolatile(access))
        never(access.access.guard);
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

  /// Whether the source makes this kind of access to its first byte, and only ever as a volatile one.
  bool touchesOnlyVolatile(const SymbolicAccess& access) const {
    bool found = false;
    for (const SymbolicAccess& other : source_.accesses) {
      if (other.kind != access.kind || !sharesBase(other, access) ||
          uint64_t(distance(other, access)) >= other.access.bytes)
        continue;
      if (!other.access.isVolatile || other.isAtomic)
        return false;
      found = true;
    }
    return found;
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
      return anyLane ? ne(ballot(access.access.guard), 0) : access.access.guard;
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
    for (const SymbolicAccess* access : accesses) {
      const int64_t block = blockOf(*access);
      const Term first = access->flat & -block,
                 last = (access->flat + (access->access.bytes - 1)) | (block - 1);
      near = near | (guardOf(*access) & ule(byte.flat - first, last - first));
    }
    return near;
  }

  Graph& graph_;
  Term active_;
  SymbolicEffects& source_;
  SymbolicEffects& target_;
  Accesses sourceStores_;
  Accesses targetStores_;
};

} // namespace

std::optional<std::vector<Claim>> refinementClaims(const Launch& launch, SymbolicEffects& source,
                                                   const Outcome& expected, SymbolicEffects& target,
                                                   const Outcome& actual) {
  ClaimBuilder builder(launch, source, target);
  builder.results(expected, actual);
  builder.finalMemory();
  builder.footprint();
  if (!builder.volatileOrder())
    return {};
  return std::move(builder.claims);
}

} // namespace wavecheck
