#include "superopt/search/plausibility.h"

namespace wavecheck::superopt {
namespace {

using enum OperandType;
using Lines = llvm::ArrayRef<const Line*>;

/// The cycles of a full integer product wherever LLVM's model tells it from an addition.
constexpr int quarterRate = 4;

/// Whether both give the same kind of number from the same kind.
bool areAlike(const AluOperation& a, const AluOperation& b) {
  if (a.sources.empty() || b.sources.empty())
    return false;
  return formatOf(a.result) == formatOf(b.result) && formatOf(a.sources[0]) == formatOf(b.sources[0]) &&
         (widthOf(a.sources[0]) == 16) == (widthOf(b.sources[0]) == 16);
}

bool isLikeAny(const Form& form, Lines old) {
  return form.isMove ||
         llvm::any_of(old, [&](const Line* line) { return areAlike(*form.operation, *line->pure); });
}

bool isAmong(const Form& form, Lines old) {
  return llvm::any_of(old, [&](const Line* line) { return line->pure == form.operation; });
}

/// Only moves replace moves. Float instructions do no bit work, and packed, dot and byte-wise ones do only
/// what they are for.
bool doesItsOwnWork(const Form& form, Lines old) {
  const AluOperation& operation = *form.operation;
  auto count = [&](auto holds) {
    return llvm::count_if(old, [&](const Line* line) { return holds(*line->pure); });
  };
  const auto sameResults = count([&](const AluOperation& other) { return other.result == operation.result; });
  auto takesType = [&](const AluOperation& other) {
    return other.result == operation.sources[0] || llvm::is_contained(other.sources, operation.sources[0]);
  };
  if (llvm::all_of(old, [](const Line* line) { return line->description.has(Trait::Move); }))
    return form.isMove;
  if (form.isDot)
    return llvm::any_of(old, [](const Line* line) { return line->description.has(Trait::Dot); });
  if (form.isBytewise)
    return isAmong(form, old);
  if (operation.has(Packed) && sameResults < 2 &&
      count([](const AluOperation& other) { return other.has(Packed); }) == 0)
    return false;
  if (formatOf(operation.result))
    return sameResults > 0;
  return !formatOf(operation.sources[0]) || count(takesType) > 0;
}

} // namespace

bool isPlausible(const Match& match, Cost cost, const Slice& slice) {
  if (slice.machine().metric != Metric::Cycles)
    return true;
  const auto old = slice.linesOf(slice.removable(match.used));
  const Cost saving = slice.saving(match.used) - cost;
  const bool multiplied = llvm::any_of(old, [](const Line* line) { return line->multiplies; });
  std::optional<int> surcharge;
  for (const Match::Link& link : match.links) {
    const Form& form = *link.form;
    if (!doesItsOwnWork(form, old) || (saving.instructions <= 0 && !isLikeAny(form, old)))
      return false;
    if (form.multipliesWords && !multiplied)
      surcharge = surcharge.value_or(0) + std::max(quarterRate - form.cost.cycles, 0);
  }
  return !surcharge || saving.cycles > *surcharge;
}

int strangenessOf(const Match& match, const Slice& slice) {
  const auto old = slice.linesOf(slice.removable(match.used));
  int strangeness = 0;
  for (const Match::Link& link : match.links)
    if (!link.form->isMove && !isAmong(*link.form, old))
      strangeness += (isLikeAny(*link.form, old) ? 1 : 2) + int(link.form->operation->has(WritesFlag));
  return strangeness;
}

} // namespace wavecheck::superopt
