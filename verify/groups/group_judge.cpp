#include "verify/groups/group_judge.h"

#include "semantics/term/float_math.h"
#include "verify/core/terms.h"

#include <llvm/Support/SaveAndRestore.h>

#include <cmath>

namespace wavecheck {
namespace {

using Kind = GroupJudgement::Kind;
using Ended = GroupRun::Ending::Kind;

constexpr unsigned samplesOfRounding = 24, samplesOfUndef = 4, samplesOfUnwritten = 12;
/// A float may be this many times further from the usual result than any sample was.
constexpr double spreadFactor = 64;
/// Machine code that takes this many times the source's work is taken never to end.
constexpr uint64_t runawayFactor = 256;
constexpr uint64_t spareWork = 20'000'000;

/// Where the machine code stores nothing, or an atomic changes nothing, what was there before stands for its
/// value.
bool isFloat(const Discrepancy& each, const Seen& seen) {
  return each.format && (each.actual.written & ~seen.written) == 0 &&
         seen.written == llvm::maskTrailingOnes<uint64_t>(8 * each.bytes);
}

double distance(Format format, uint64_t a, uint64_t b) {
  const double first = valueOfBits(format, a), second = valueOfBits(format, b);
  if (std::isnan(first) || std::isnan(second))
    return std::isnan(first) && std::isnan(second) ? 0 : INFINITY;
  return first == second ? 0 : std::abs(first - second);
}

double errorOf(const Discrepancy& each) {
  return each.actual.known != each.expected.written
             ? INFINITY
             : distance(*each.format, each.expected.bits, each.actual.bits);
}

/// From 0 to 1, which anything but a finite float gets.
double relativeError(const Discrepancy& each) {
  if (!isFloat(each, each.expected) || std::isinf(errorOf(each)))
    return 1;
  const auto size = [&](uint64_t bits) { return std::abs(valueOfBits(*each.format, bits)); };
  return errorOf(each) == 0
             ? 0
             : std::min(1.0, errorOf(each) / std::max(size(each.expected.bits), size(each.actual.bits)));
}

/// Whether it is no more than a few roundings could add up to.
bool isSlight(const Discrepancy& each) {
  if (!isFloat(each, each.expected))
    return false;
  const int places = int(fractionBits(*each.format));
  return relativeError(each) <= std::ldexp(1, (widthOf(*each.format) == 16 ? 2 : 8) - places);
}

const llvm::Instruction* storeOf(const Discrepancy& each) {
  return each.source ? each.source->instruction : nullptr;
}

} // namespace

struct GroupJudge::Suspect {
  Discrepancy discrepancy;
  double spread = 0;
};

bool GroupJudge::rerunSource() { return run_.runSource(4 * sourceWork_ + spareWork).kind == Ended::Finished; }

/// The machine may loop where the source does not: over lanes, over bits or over a block of memory.
GroupRun::Ending GroupJudge::runTarget() {
  return run_.runTarget(isPatient_ ? runawayFactor * sourceWork_ + 40 * spareWork
                                   : (uses_.hasAtomics ? 80 : 16) * sourceWork_ + 8 * spareWork);
}

GroupJudgement GroupJudge::compare(const GroupInput& input, uint64_t mostWork) {
  run_.start(input);
  const uint64_t before = run_.work;
  GroupJudgement judgement{.ending = run_.runSource(mostWork)};
  sourceWork_ = run_.work - before;
  if (const Step* store = judgement.ending.kind == Ended::Finished ? run_.onlyContested() : nullptr)
    judgement.ending = {Ended::Race, store};
  if (judgement.ending.kind != Ended::Finished) {
    judgement.kind = Kind::Skipped;
    return judgement;
  }
  judgement.ending = runTarget();
  judgement.discrepancies = findDiscrepancies(run_, judgement.ending);
  // What it did wrong before it left the model still counts. A runaway loop may well leave it too.
  if (judgement.ending.kind == Ended::Unmodelled && judgement.discrepancies.empty() &&
      run_.work - before < 8 * sourceWork_) {
    judgement.kind = Kind::Skipped;
    return judgement;
  }
  if (isPatient_ && judgement.discrepancies.empty() && judgement.ending.kind == Ended::TooSlow &&
      !run_.memory().isFull())
    judgement.discrepancies.push_back({.kind = Discrepancy::Kind::Runaway,
                                       .item = judgement.ending.item,
                                       .target = judgement.ending.step,
                                       .actual = {1}});
  // Float atomics may be summed in a tree, which no order of the source's lanes gives.
  judgement.sampledChoices =
      std::erase_if(judgement.discrepancies, [&](const Discrepancy& each) {
        return (uses_.hasFloatAtomics || roundedStores_.contains(storeOf(each))) && isSlight(each);
      }) > 0;
  std::ranges::sort(judgement.discrepancies, {}, [](const Discrepancy& each) {
    return std::tuple(each.kind, -std::floor(4 * relativeError(each)), each.item, each.place);
  });
  judgement.kind = !judgement.discrepancies.empty()           ? Kind::Differs
                   : judgement.ending.kind == Ended::Finished ? Kind::Agrees
                                                              : Kind::Unended;
  return judgement;
}

/// Drops the stores whose values rest on undef or on a NaN's payload. Returns false if an address or a branch
/// does, which leaves nothing to compare with.
bool GroupJudge::sampleUndef(std::vector<Discrepancy>& discrepancies) {
  const uint64_t footprint = run_.footprint();
  const bool readUnwritten = run_.readUnwritten();
  for (unsigned sample = 1;
       sample <= (readUnwritten ? samplesOfUnwritten : samplesOfUndef) && !discrepancies.empty(); ++sample) {
    run_.choose(Role::Arbitrary, sample);
    if (!rerunSource() || run_.footprint() != footprint)
      return false;
    std::set<const Step*> open;
    std::erase_if(discrepancies, [&](const Discrepancy& each) {
      const Seen seen = observe(run_, Side::Source, each);
      if (seen != each.expected &&
          !(isFloat(each, seen) && distance(*each.format, seen.bits, each.expected.bits) == 0))
        open.insert(each.source);
      return seen != each.expected && (!isFloat(each, seen) || errorOf(each) == 0);
    });
    // The samples may miss how undef reaches one value, so what holds for one goes for its store.
    std::erase_if(discrepancies, [&](const Discrepancy& each) { return open.contains(each.source); });
  }
  return true;
}

/// Drops what the source's rounding explains. Returns false if some choice leaves nothing to compare with.
bool GroupJudge::sampleRounding(std::vector<Discrepancy>& discrepancies) {
  std::vector<Suspect> suspects;
  suspects.reserve(discrepancies.size());
  for (const Discrepancy& each : discrepancies)
    suspects.push_back({each});
  std::map<const llvm::Instruction*, size_t> moved;
  for (unsigned sample = 1; sample <= samplesOfRounding && !suspects.empty(); ++sample) {
    run_.choose(Role::Option, sample);
    // The compiler may add up a wave's floats in any order.
    run_.lastLaneFirst = uses_.hasFloatAtomics && sample % 2 == 1;
    if (!rerunSource())
      return false;
    std::erase_if(suspects, [&](Suspect& suspect) {
      const Discrepancy& each = suspect.discrepancy;
      const Seen seen = observe(run_, Side::Source, each);
      if (seen != each.expected && each.format)
        roundedStores_.insert(storeOf(each));
      if (each.wrongBits(seen) != 0 && isFloat(each, seen) && isFloat(each, each.expected)) {
        suspect.spread = std::max(suspect.spread, distance(*each.format, seen.bits, each.expected.bits));
        return (seen != each.expected && errorOf(each) <= spreadFactor * suspect.spread) ||
               (roundedStores_.contains(storeOf(each)) && isSlight(each));
      }
      moved[storeOf(each)] += seen != each.expected ? 1 : 0;
      return seen != each.expected;
    });
  }
  run_.lastLaneFirst = false;

  // A rounding may tip a comparison or a conversion, and the samples miss some of the ways in which it can.
  // So a store's other differences count only if most of them stood firm.
  std::map<const llvm::Instruction*, size_t> firm;
  for (const Suspect& suspect : suspects)
    ++firm[storeOf(suspect.discrepancy)];
  discrepancies.clear();
  for (const auto& [each, spread] : suspects)
    if (firm[storeOf(each)] >= 2 * moved[storeOf(each)])
      discrepancies.push_back(each);
  return true;
}

bool GroupJudge::vanishesInAnotherOrder(llvm::ArrayRef<Discrepancy> discrepancies) {
  bool vanishes = false;
  for (bool* reversed : {&run_.lastLaneFirst, &run_.lastWaveFirst}) {
    *reversed = !*reversed;
    vanishes |= rerunSource() && llvm::all_of(discrepancies, [&](const Discrepancy& each) {
                  return each.wrongBits(observe(run_, Side::Source, each)) == 0;
                });
    *reversed = !*reversed;
  }
  return vanishes;
}

/// Keeps the discrepancies that stay the same whichever way each disputed rule goes, if there are any.
void GroupJudge::weighDoubts(GroupJudgement& judgement) {
  std::set<std::string> doubts;
  for (const TestPlan::Input& input : plan_.inputs)
    if (input.variable.role == Role::Doubt)
      doubts.insert(doubtId(input.variable));
  for (const std::string& id : doubts) {
    std::vector<Discrepancy> firm;
    // These two allow a library function a rough result.
    if (id == "math-tolerances" || id == "trig-in-turns") {
      llvm::copy_if(judgement.discrepancies, std::back_inserter(firm),
                    [](const Discrepancy& each) { return relativeError(each) >= 0.125; });
    } else if (run_.dispute(id); rerunSource()) {
      const GroupRun::Ending ending = runTarget();
      llvm::copy_if(judgement.discrepancies, std::back_inserter(firm), [&](const Discrepancy& each) {
        Discrepancy now = each;
        now.expected = observe(run_, Side::Source, each);
        now.actual = observe(run_, Side::Target, each);
        // A store that only one side makes is wrong whatever its value.
        const bool isSame =
            each.expected.written != each.actual.written
                ? now.expected.written == each.expected.written && now.actual.written == each.actual.written
                : now.expected == each.expected && now.actual == each.actual;
        return isSame && ending.kind == judgement.ending.kind && now.wrongBits(now.expected) != 0;
      });
    }
    if (firm.empty()) {
      judgement.kind = Kind::Doubtful;
      judgement.doubt = id;
      break;
    }
    judgement.discrepancies = std::move(firm);
  }
  run_.dispute({});
}

GroupJudgement GroupJudge::judge(const GroupInput& input, uint64_t mostWork) {
  GroupJudgement judgement = compare(input, mostWork);
  const llvm::SaveAndRestore patience(isPatient_,
                                      judgement.kind == Kind::Unended && sourceWork_ < spareWork / 4);
  if (isPatient_)
    judgement = compare(input, mostWork);
  if (judgement.kind != Kind::Differs)
    return judgement;
  const bool finished = judgement.ending.kind == Ended::Finished;
  if (!sampleUndef(judgement.discrepancies) ||
      (uses_.choosesRounding && !sampleRounding(judgement.discrepancies)))
    return {Kind::Skipped, {Ended::Undefined}};
  run_.choose(Role::Option, 0);
  if (judgement.discrepancies.empty() ||
      (uses_.hasAtomics && vanishesInAnotherOrder(judgement.discrepancies)))
    return {finished ? Kind::Agrees : Kind::Skipped,
            {finished ? Ended::Finished : Ended::Undefined},
            {},
            {},
            uses_.choosesRounding};
  if (judgement.discrepancies.front().kind != Discrepancy::Kind::Runaway)
    weighDoubts(judgement);
  return judgement;
}

} // namespace wavecheck
