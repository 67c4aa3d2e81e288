#include "fuzzers/campaign/triage.h"

#include "reports/causes/symptom.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace wavecheck {
namespace {

using Shelf = CampaignFolder::Shelf;
using Words = std::vector<std::string>;

Words wordsOf(const std::string& text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return {words.begin(), words.end()};
}

/// The share of `wanted` that `present` has too, when both are cut at `separator`.
double shareOf(const Words& wanted, const Words& present, llvm::StringRef separator = " ") {
  const auto stem = [&](llvm::StringRef word) { return word.split(separator).first; };
  const auto found = llvm::count_if(wanted, [&](const std::string& word) {
    return llvm::any_of(present, [&](const std::string& other) { return stem(other) == stem(word); });
  });
  return wanted.empty() ? 1 : static_cast<double>(found) / static_cast<double>(wanted.size());
}

} // namespace

Symptoms Symptoms::notedIn(const FuzzInput& input) {
  return {.verdict = verdictNamed(input.note("verdict")).value_or(Verdict::Miscompile),
          .globalISel = input.flags.globalISel(),
          .crash = gistOf(input.note("crash")),
          .hazard = input.note("hazard"),
          .operations = wordsOf(input.note("operations")),
          .mnemonics = wordsOf(input.note("mnemonics")),
          .emulatedTypes = wordsOf(input.note("emulated"))};
}

void Symptoms::noteIn(FuzzInput& input) const {
  input.notes["verdict"] = nameOf(verdict);
  input.notes["operations"] = llvm::join(operations, " ");
  input.notes["emulated"] = llvm::join(emulatedTypes, " ");
  if (!hazard.empty())
    input.notes["hazard"] = hazard;
  if (verdict == Verdict::Crash)
    input.notes["crash"] = crash;
  else
    input.notes["mnemonics"] = llvm::join(mnemonics, " ");
}

double resemblance(const Symptoms& reduced, const Symptoms& failing) {
  if (reduced.verdict != failing.verdict)
    return 0;
  if (!reduced.hazard.empty() || !failing.hazard.empty())
    return reduced.hazard == failing.hazard;
  const double kinds = shareOf(reduced.operations, failing.operations, ".");
  if (reduced.verdict == Verdict::Crash)
    return reduced.crash != failing.crash ? 0 : (1 + kinds) / 2;
  const double likeness = (kinds + shareOf(reduced.operations, failing.operations) +
                           shareOf(reduced.mnemonics, failing.mnemonics)) /
                          3;
  // A program has some of the operations of nearly every finding.
  if (failing.isOfProgram() && !reduced.isOfProgram() && likeness < 1)
    return likeness / 2;
  return reduced.globalISel == failing.globalISel ? likeness : 0.8 * likeness;
}

double Triage::familiarityOf(const Symptoms& symptoms) const {
  double best = 0;
  unsigned onSameTypes = 0;
  for (const auto& [id, reduced] : known_) {
    best = std::max(best, resemblance(reduced, symptoms));
    onSameTypes += reduced.verdict == symptoms.verdict && reduced.globalISel == symptoms.globalISel &&
                   !reduced.emulatedTypes.empty() &&
                   shareOf(reduced.emulatedTypes, symptoms.emulatedTypes) == 1;
  }
  // One fault in the legalising of a type shows through every operation on it.
  return onSameTypes < 2 ? best : std::max(best, std::min(0.95, familiar + 0.03 * onSameTypes));
}

void Triage::know(const Known& known) {
  known_.push_back(known);
  for (Failure& failure : pending_)
    failure.familiarity = familiarityOf(failure.symptoms);
}

void Triage::reorder() {
  llvm::sort(pending_, [](const Failure& left, const Failure& right) {
    return std::pair(left.familiarity, left.input.ir.size()) <
           std::pair(right.familiarity, right.input.ir.size());
  });
  while (pending_.size() > mostPending || (!pending_.empty() && pending_.back().familiarity == 1)) {
    folder_.remove(Shelf::Pending, pending_.back().input.name());
    pending_.pop_back();
  }
  const auto preferred = llvm::find_if(pending_, [&](const Failure& each) {
    return each.symptoms.isOfProgram() == (programsLead_ <= 0) && each.familiarity < familiar;
  });
  if (preferred != pending_.end())
    std::rotate(pending_.begin(), preferred, preferred + 1);
}

void Triage::refresh() {
  for (const std::string& name : folder_.list(Shelf::Known))
    if (knownNames_.insert(name).second)
      if (const std::optional<FuzzInput> reduced = folder_.read(Shelf::Known, name);
          reduced && reduced->note("compiler") == stamp_)
        know({reduced->note("finding"), Symptoms::notedIn(*reduced)});
  reorder();
}

void Triage::adoptPending(const std::function<bool(std::string_view)>& isMine) {
  for (const std::string& name : folder_.list(Shelf::Pending))
    if (std::optional<FuzzInput> input = isMine(name) ? folder_.read(Shelf::Pending, name) : std::nullopt) {
      const Symptoms symptoms = Symptoms::notedIn(*input);
      if (input->name() == name)
        pending_.push_back({std::move(*input), symptoms, familiarityOf(symptoms)});
    }
  reorder();
}

std::optional<std::string> Triage::add(FuzzInput input, const Symptoms& symptoms) {
  for (const Known& known : known_)
    if (resemblance(known.symptoms, symptoms) == 1)
      return known.id;
  const double familiarity = familiarityOf(symptoms);
  if (pending_.size() == mostPending && familiarity > pending_.back().familiarity)
    return std::nullopt;
  symptoms.noteIn(input);
  folder_.write(Shelf::Pending, input.name(), input);
  pending_.push_back({std::move(input), symptoms, familiarity});
  reorder();
  return std::nullopt;
}

void Triage::finishNext(double seconds) {
  folder_.remove(Shelf::Pending, pending_.front().input.name());
  programsLead_ += pending_.front().symptoms.isOfProgram() ? seconds : -seconds;
  pending_.erase(pending_.begin());
  reorder();
}

void Triage::learn(const std::string& id, FuzzInput reduced, const Symptoms& symptoms) {
  symptoms.noteIn(reduced);
  reduced.notes["compiler"] = stamp_;
  reduced.notes["finding"] = id;
  folder_.write(Shelf::Known, reduced.name(), reduced);
  knownNames_.insert(reduced.name());
  know({id, symptoms});
  reorder();
}

} // namespace wavecheck
