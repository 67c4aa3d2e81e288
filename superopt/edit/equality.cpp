#include "superopt/edit/equality.h"

#include "semantics/prover/prover.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck::superopt {
namespace {

constexpr llvm::StringLiteral never = "never";
constexpr llvm::StringLiteral when = "when";

/// A word, and for a model one line for each variable, with its width, its value and its name.
std::string print(const Answer& answer) {
  if (answer.status != Satisfiability::Satisfiable)
    return answer.status == Satisfiability::Unsatisfiable ? never.str() : "";
  std::string text = when.str();
  llvm::raw_string_ostream out(text);
  for (const auto& [name, value] : answer.model.variables)
    out << '\n' << value.getBitWidth() << ' ' << llvm::toString(value, 10, false) << ' ' << name;
  return text;
}

Answer parse(llvm::StringRef text) {
  if (!text.consume_front(when))
    return {text == never ? Satisfiability::Unsatisfiable : Satisfiability::Unknown};
  Answer answer{Satisfiability::Satisfiable};
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    const auto [value, name] = line.split(' ').second.split(' ');
    if (unsigned width = 0; llvm::to_integer(line.split(' ').first, width))
      answer.model.variables.emplace(name, llvm::APInt(width, value, 10));
  }
  return answer;
}

} // namespace

Answer findDifference(Term premise, Term a, Term b, double seconds, bool maySolve) {
  if (a == b)
    return {Satisfiability::Unsatisfiable};
  bool wantsSolver = false;
  auto attempt = [&](bool bySolver, const Deadline& deadline) {
    Prover prover(a.graph().waveSize(), bySolver);
    Substitution copy(prover.graph());
    const Term condition = copy(premise), first = copy(a);
    Answer answer = prover.findDifference(condition, first, copy(b), {}, deadline);
    wantsSolver = prover.wantsSolver() || deadline.passed();
    // A change has no list of assumptions, so a proof that needs one does not count.
    return answer.status == Satisfiability::Unsatisfiable && prover.reliance() != 0 ? Answer() : answer;
  };
  Answer answer = attempt(false, Deadline(maySolve ? seconds / 3 : seconds));
  if (answer.status != Satisfiability::Unknown || !wantsSolver || !maySolve)
    return answer;
  prepareSolver();
  const ChildResult child =
      runIsolated([&] { return print(attempt(true, Deadline(seconds))); }, {.seconds = seconds + 0.25});
  return child.ending == Ending::Returned ? parse(child.output) : Answer();
}

} // namespace wavecheck::superopt
