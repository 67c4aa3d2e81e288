#include "superopt/search/leeway.h"

#include "semantics/term/walk.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostInstructions = 64;

struct UndefinedRuns : NoEffects {
  void undefinedIf(Term condition) override { conditions.push_back(condition); }
  std::vector<Term> conditions;
};

/// The variable of one element of an argument, and where its bits arrive.
struct Arrival {
  Term variable;
  std::vector<Piece> pieces;
};

std::vector<Arrival> arrivalsOf(const Abi& abi, const Comparison& comparison) {
  std::vector<Arrival> arrivals;
  for (auto [layout, argument] : llvm::zip(abi.arguments, comparison.arguments())) {
    for (auto [index, element] : llvm::enumerate(argument.elements)) {
      const std::vector<Term> variables = variablesOf(element);
      Arrival arrival{variables.size() == 1 ? variables[0] : Term()};
      unsigned width = 0;
      for (const Piece& piece : layout.pieces) {
        if (piece.element == index && piece.from == width && !isWidened(piece.filling) &&
            (piece.location.kind == AbiWord::Kind::Vgpr || piece.location.kind == AbiWord::Kind::Sgpr)) {
          arrival.pieces.push_back(piece);
          width += piece.width;
        }
      }
      if (arrival.variable && arrival.variable.width() == width)
        arrivals.push_back(std::move(arrival));
    }
  }
  return arrivals;
}

/// With all lanes active, and each choice of the source at its usual value.
Term inTermsOfRegisters(Term condition, llvm::ArrayRef<Arrival> arrivals, Graph& graph,
                        llvm::function_ref<Term(Location)> entry) {
  Substitution translate(graph, [&](Term term, llvm::ArrayRef<Term>) {
    if (!term.is(Op::Var))
      return Term();
    return graph.constant(term.width(), 0)
        .like(term.graph().variable(term).hint.kind == Hint::Kind::LaneMask ? -1 : 0);
  });
  for (const Arrival& arrival : arrivals) {
    llvm::SmallVector<Term> parts;
    for (const Piece& piece : arrival.pieces)
      parts.push_back(extract(
          entry(piece.location.index + (piece.location.kind == AbiWord::Kind::Sgpr ? firstScalar : 0)),
          piece.shift, piece.width));
    translate.replace(arrival.variable, join(parts));
  }
  return translate(condition);
}

} // namespace

Leeway leewayOf(const llvm::Function& source, const Abi& abi, Comparison& comparison,
                const std::shared_ptr<Graph>& graph) {
  Leeway leeway;
  leeway.ignoresSignOfZero =
      llvm::any_of(llvm::instructions(source), [](const llvm::Instruction& instruction) {
        return llvm::isa<llvm::FPMathOperator>(instruction) && instruction.hasNoSignedZeros();
      });
  if (source.size() != 1 || source.getInstructionCount() > mostInstructions ||
      source.getReturnType()->isVoidTy())
    return leeway;
  UndefinedRuns runs;
  try {
    llvm::append_range(runs.conditions, comparison.runSource(runs).poison);
  } catch (const Unsupported&) {
    return leeway;
  }
  Term isDefined = graph->boolean(true);
  for (Term condition : runs.conditions)
    isDefined = condition ? isDefined & eq(condition, 0) : isDefined;
  if (!isDefined.isConstant())
    leeway.isDefined = [graph, isDefined, arrivals = arrivalsOf(abi, comparison)](
                           Graph& into, llvm::function_ref<Term(Location)> entry) {
      return inTermsOfRegisters(isDefined, arrivals, into, entry);
    };
  return leeway;
}

} // namespace wavecheck::superopt
