#include "semantics/prover/audit.h"

#include "semantics/prover/simulate.h"
#include "semantics/state/sampler.h"
#include "semantics/term/walk.h"

namespace wavecheck {

void auditImpossible(Term condition, Term given, std::string_view what) {
  constexpr size_t waves = 64;
  constexpr unsigned rounds = 8;
  Graph graph(condition.graph().waveSize(), Rewriting::None);
  // The evaluator would give each lane a memory of its own.
  const Term memory = graph.input("the memory of an audit", 32, Scope::Wave);
  Substitution copy(graph, [&](Term term, llvm::ArrayRef<Term> operands) {
    return term.is(Op::InitialByte)
               ? trunc(mix(mix(memory, extract(operands[0], 32, 32)), trunc(operands[0], 32)), 8)
               : Term();
  });
  const Term happens = ne(ballot(copy(condition)), 0) & eq(ballot(~copy(given)), 0);

  Tape tape(graph);
  const Column result = tape.keep(happens);
  std::vector<std::pair<Column, Hint>> inputs;
  for (const Term variable : tape.variables())
    inputs.emplace_back(tape.keep(variable), graph.variable(variable).hint);
  tape.finish();

  Evaluator evaluator(tape, waves);
  Sampler sampler(1, constantsIn(postOrder(happens)));
  sampler.tameEighths = 3;
  for (unsigned round = 0; round < rounds; ++round) {
    sampler.startBatch(waves, graph.waveSize());
    // Tidy inputs meet the preconditions, and the others go where tests do not.
    for (const auto& [column, hint] : inputs)
      sampler.fill(evaluator, column, round % 2 == 0 ? hint : widened(hint));
    evaluator.run();
    const uint32_t* plane = evaluator.plane(result.planes[0]);
    if (std::any_of(plane, plane + evaluator.entries(result.perLane), [](uint32_t bit) { return bit != 0; }))
      throw FailedAudit("an audit found a wave that breaks " + std::string(what));
  }
}

} // namespace wavecheck
