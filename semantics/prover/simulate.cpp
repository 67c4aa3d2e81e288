#include "semantics/prover/simulate.h"

#include "semantics/state/sampler.h"
#include "semantics/term/walk.h"

#include <llvm/Support/xxhash.h>

namespace wavecheck {

ScalarEvaluator randomProbe(uint64_t seed, bool isSmall) {
  return ScalarEvaluator([seed, isSmall](Term leaf, uint64_t address) {
    const bool isByte = leaf.is(Op::InitialByte);
    Random random(seed << 32 ^ (isByte ? address * 0x9e3779b97f4a7c15 : leaf.id()));
    const uint64_t bits = leaf.is(Op::LaneId) || (isSmall && isByte) ? random.below(32)
                          : isSmall                                  ? random.below(1 << 12)
                                                                     : random();
    return llvm::APInt(leaf.width(), bits, /*isSigned=*/false, /*implicitTrunc=*/true);
  });
}

std::vector<llvm::APInt> constantsIn(llvm::ArrayRef<Term> terms) {
  std::vector<llvm::APInt> constants;
  for (const Term term : terms)
    if (term.isConstant() && term.width() > 4 && term.width() <= 64)
      constants.push_back(term.value());
  return constants;
}

Hint widened(const Hint& hint) {
  return hint.kind == Hint::Kind::Float || hint.kind == Hint::Kind::LaneMask
             ? hint
             : Hint{.kind = Hint::Kind::Integer};
}

std::vector<uint64_t> signaturesOf(llvm::ArrayRef<Term> terms) {
  constexpr size_t samples = 512;
  constexpr unsigned rounds = 4;
  Graph& graph = terms.front().graph();
  Tape tape(graph, bestInstructionSet(), /*independentLanes=*/true);
  std::vector<Column> columns;
  columns.reserve(terms.size());
  // Another lane's value is not this one's.
  Substitution apart(graph, [](Term term, llvm::ArrayRef<Term> operands) {
    return term.is(Op::ReadLane)
               ? operands[0] ^ sext(mix(zext(operands[0], 32), zext(operands[1], 32) + 77), term.width())
               : Term();
  });
  for (const Term term : terms)
    columns.push_back(tape.keep(apart(term)));
  std::vector<std::pair<Column, Hint>> inputs;
  for (const Term variable : tape.variables())
    inputs.emplace_back(tape.keep(variable),
                        variable.is(Op::Var) ? widened(graph.variable(variable).hint)
                                             : Hint{.kind = Hint::Kind::Below, .number = graph.waveSize()});
  tape.finish();

  Evaluator evaluator(tape, samples);
  Sampler sampler(1, constantsIn(terms));
  std::vector<uint64_t> signatures(terms.size());
  std::vector<char> varies(terms.size());
  for (unsigned round = 0; round < rounds; ++round) {
    sampler.startBatch(samples, 1);
    for (const auto& [column, hint] : inputs)
      sampler.fill(evaluator, column, hint);
    evaluator.memorySeed = sampler.bits();
    evaluator.run();
    for (size_t i = 0; i < terms.size(); ++i)
      for (const uint32_t index : columns[i].planes) {
        const uint32_t* plane = evaluator.plane(index);
        signatures[i] = signatures[i] * 31 +
                        llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(plane), 4 * samples}) +
                        terms[i].width();
        varies[i] |= char(!std::equal(plane + 1, plane + samples, plane));
      }
  }
  for (size_t i = 0; i < terms.size(); ++i)
    signatures[i] = varies[i] ? signatures[i] : 0;
  return signatures;
}

} // namespace wavecheck
