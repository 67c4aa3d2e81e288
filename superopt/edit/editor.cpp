#include "superopt/edit/editor.h"

#include "superopt/code/schedule.h"
#include "superopt/edit/change_proof.h"

#include <llvm/ADT/Sequence.h>

namespace wavecheck::superopt {
namespace {

/// The rules for registers that neither the assembler nor the proof knows.
bool hasFitRegisters(const Listing& listing, const Line& line) {
  Machine& machine = listing.machine();
  // Under XNACK, a scalar load may be issued again after it has written a part of its result.
  const bool losesAddress = line.description.unit == ExecutionUnit::Smem &&
                            machine.target.has("xnack-support") && feeds(line, line);
  return !losesAddress && !machine.assembler.clobbersSource(line.instruction.text) &&
         llvm::all_of(line.writes, [&](Touch write) { return listing.mayUse(write.location); });
}

} // namespace

Editor::Editor(Listing original, WaitContext waits)
    : flow_(std::make_unique<Dataflow>(std::move(original))), waits_(std::move(waits)),
      originalWaits_(judgeWaits(flow_->listing())), hazards_(flow_->listing()),
      cost_(totalsOf(flow_->listing()).cost) {
  if (originalWaits_ > Verdict::Inconclusive)
    throw Unsupported(originalWaits_ == Verdict::Miscompile ? "code that misses a wait"
                                                            : "code whose waits cannot be checked");
}

Verdict Editor::judgeWaits(const Listing& listing) const {
  return checkWaits({}, listing.toFunction(), listing.machine().target, waits_).verdict;
}

/// Other waves fill a stall, so fewer stalls do not pay for more cycles of issue.
bool Editor::isSaving(Cost saving) const {
  const Machine& machine = flow_->listing().machine();
  return machine.rank(saving) > 0 && (machine.metric != Metric::Cycles || saving.issue() >= 0);
}

Listing Editor::apply(const Edit& edit, Change& change) const {
  const Listing& old = flow_->listing();
  Listing listing = old;
  for (const auto& [line, text] : edit.respelt) {
    listing.respell(line, text);
    change.before[old[line].id] = old[line].instruction.text;
    change.after.emplace_back(old[line].id, text);
    change.respelt.insert(old[line].id);
  }
  size_t added = 0;
  for (const std::string& text : edit.inserted) {
    const size_t count = listing.insert(edit.position + added, text);
    change.after.emplace_back(listing[edit.position + added].id, text);
    added += count;
  }
  for (size_t line : llvm::reverse(edit.removed)) {
    listing.erase(line < edit.position ? line : line + added);
    change.before[old[line].id] = old[line].instruction.text;
    change.rewrite.loopDepth = old[line].loopDepth;
  }
  return listing;
}

bool Editor::proves(const Edit& edit, const Dataflow& edited, double seconds) const {
  std::set<unsigned> context;
  for (size_t line : edit.context)
    context.insert(flow_->listing()[line].id);
  if (provesChange(*flow_, edited, context, seconds))
    return true;
  for (size_t line : edit.readers)
    context.insert(flow_->listing()[line].id);
  return !edit.readers.empty() && provesChange(*flow_, edited, context, seconds);
}

bool Editor::attempt(const Edit& edit, double seconds, WholeProof proveWhole) {
  try {
    return tryEdit(edit, seconds, proveWhole);
  } catch (const Unsupported&) {
    return false;
  } catch (const InputError&) {
    return false;
  }
}

bool Editor::tryEdit(const Edit& edit, double seconds, WholeProof proveWhole) {
  if (!edit.inserted.empty() && flow_->listing()[edit.position].isPinned)
    return false;
  Change change;
  const Listing listing = apply(edit, change);
  auto isNew = [&](size_t line) {
    return llvm::is_contained(llvm::make_first_range(change.after), listing[line].id);
  };
  for (size_t line : llvm::make_filter_range(llvm::seq(listing.size()), isNew))
    if (!hasFitRegisters(listing, listing[line]))
      return false;
  Listing guarded = listing;
  if (!isSaving(cost_ - totalsOf(listing).cost))
    return false;
  const HazardGuard::Outcome outcome = hazards_.guard(guarded);
  const Cost cost = totalsOf(guarded).cost;
  if (outcome == HazardGuard::Outcome::Broken || !isSaving(cost_ - cost) ||
      judgeWaits(guarded) > originalWaits_)
    return false;
  auto edited = std::make_unique<Dataflow>(listing);
  change.rewrite.needsSource = !proves(edit, *edited, seconds);
  if (change.rewrite.needsSource && !(proveWhole && proveWhole(guarded)))
    return false;
  flow_ = outcome == HazardGuard::Outcome::Unchanged ? std::move(edited)
                                                     : std::make_unique<Dataflow>(std::move(guarded));
  change.rewrite.saving = std::exchange(cost_, cost) - cost;
  record(std::move(change));
  return true;
}

/// A change that replaces what earlier ones made absorbs them, so each starts from the original code. A new
/// pair stays a change of its own.
void Editor::record(Change change) {
  const bool isPair = change.after.size() == 1 && !readInstruction(change.after[0].second).dual.empty();
  llvm::erase_if(changes_, [&](const Change& earlier) {
    auto isReplaced = [&](const auto& line) { return change.before.contains(line.first); };
    if (isPair || llvm::none_of(earlier.after, isReplaced))
      return false;
    for (const auto& line : earlier.after) {
      const bool wasOnlyRespelt = earlier.respelt.contains(line.first);
      if (change.before.erase(line.first) == 0) {
        change.after.push_back(line);
        if (wasOnlyRespelt)
          change.respelt.insert(line.first);
      } else if (!wasOnlyRespelt) {
        change.respelt.erase(line.first);
      }
    }
    change.before.insert(earlier.before.begin(), earlier.before.end());
    change.rewrite.saving += earlier.rewrite.saving;
    change.rewrite.needsSource |= earlier.rewrite.needsSource;
    return true;
  });
  std::map<unsigned, size_t> places;
  for (size_t line = 0; line < flow_->listing().size(); ++line)
    places[flow_->listing()[line].id] = line;
  std::ranges::sort(change.after, {}, [&](const auto& line) { return places[line.first]; });
  changes_.push_back(std::move(change));
}

std::vector<Rewrite> Editor::rewrites() const {
  std::vector<Rewrite> rewrites;
  rewrites.reserve(changes_.size());
  for (const Change& change : changes_) {
    Rewrite& rewrite = rewrites.emplace_back(change.rewrite);
    // A line that only reads another register is shown, but is no part of the pattern.
    for (bool isShown : {false, true}) {
      auto texts = [&](const auto& lines) {
        std::vector<std::string> kept;
        for (const auto& [id, text] : lines)
          if (isShown || !change.respelt.contains(id))
            kept.push_back(text);
        return kept;
      };
      rewrite.before = texts(change.before);
      rewrite.after = texts(change.after);
      if (!isShown)
        namePattern(rewrite, flow_->listing().machine().target);
    }
  }
  return rewrites;
}

} // namespace wavecheck::superopt
