#pragma once

#include "semantics/term/graph.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"

#include <llvm/IR/Function.h>

#include <random>
#include <utility>

namespace wavecheck::samples {

/// What became of mutants of code that was proved right.
struct MutantCounts {
  unsigned tried = 0;
  unsigned refuted = 0; ///< By testing, by the prover alone, or both.
  unsigned refutedByProver = 0;
  unsigned provedEquivalent = 0;
  unsigned undecided = 0;
  unsigned wronglyProved = 0; ///< Proved, and refuted by testing.
  std::string examples;       ///< The wrongly proved ones.
};

/// Changes one instruction: its opcode, an operand, a constant or a modifier, or drops it.
class AssemblyMutator {
public:
  AssemblyMutator(const Assembly& assembly, uint64_t seed) : random_(seed) {
    for (const MachineFunction& function : assembly.functions)
      for (const Instruction& instruction : function.instructions)
        all_.push_back(instruction);
  }

  /// Says what it changed, or nothing if it found no change to make.
  std::string mutate(MachineFunction& function) {
    Instruction& chosen = function.instructions[pick(function.instructions.size())];
    for (const char* inert : {"s_wait", "s_nop", "s_delay", "s_clause", "s_setpc", "s_endpgm"})
      if (chosen.mnemonic.starts_with(inert))
        return {};
    Instruction& instruction = !chosen.dual.empty() && pick(2) == 0 ? chosen.dual[0] : chosen;
    const std::string where = "line " + std::to_string(chosen.line) + ", " + chosen.text + ": ";
    std::string change;
    switch (pick(5)) {
    case 0: change = changeOpcode(instruction); break;
    case 1: change = changeRegister(instruction, function); break;
    case 2: change = changeConstant(instruction); break;
    case 3: change = changeModifier(instruction); break;
    default: chosen = readInstruction("s_nop 0"); change = "dropped";
    }
    return change.empty() ? change : where + change;
  }

private:
  size_t pick(size_t count) { return random_() % count; }

  std::string changeOpcode(Instruction& instruction) {
    const auto sameKind = [](const Operand& a, const Operand& b) {
      return a.reg.count == b.reg.count &&
             (a.kind == Operand::Kind::Symbol) == (b.kind == Operand::Kind::Symbol);
    };
    for (unsigned attempt = 0; attempt < 50; ++attempt) {
      const Instruction& other = all_[pick(all_.size())];
      if (other.mnemonic != instruction.mnemonic && other.mnemonic[0] == instruction.mnemonic[0] &&
          std::ranges::equal(other.operands, instruction.operands, sameKind))
        return instruction.mnemonic = other.mnemonic;
    }
    return {};
  }

  std::string changeRegister(Instruction& instruction, const MachineFunction& function) {
    const Instruction& other = function.instructions[pick(function.instructions.size())];
    if (instruction.operands.empty() || other.operands.empty())
      return {};
    const size_t index = pick(instruction.operands.size());
    Operand& operand = instruction.operands[index];
    if (index > 1 && pick(3) == 0 && operand.reg.count == instruction.operands[index - 1].reg.count) {
      std::swap(operand, instruction.operands[index - 1]);
      return "operand " + std::to_string(index) + " swapped with the one before";
    }
    const Operand& from = other.operands[pick(other.operands.size())];
    if (operand.kind != Operand::Kind::Register || from.kind != operand.kind ||
        from.reg.file != operand.reg.file || from.reg.count != operand.reg.count ||
        from.reg.index == operand.reg.index)
      return {};
    operand.reg.index = from.reg.index;
    return "operand " + std::to_string(index) + " is register " + std::to_string(operand.reg.index);
  }

  std::string changeConstant(Instruction& instruction) {
    std::vector<int64_t*> numbers;
    for (Operand& operand : instruction.operands)
      if (operand.kind == Operand::Kind::Integer)
        numbers.push_back(&operand.integer);
    for (Modifier& modifier : instruction.modifiers)
      for (int64_t& value : modifier.values)
        numbers.push_back(&value);
    if (numbers.empty())
      return {};
    int64_t& number = *numbers[pick(numbers.size())];
    const int64_t before =
        std::exchange(number, pick(2) == 0 ? number + (pick(2) == 0 ? 1 : -1)
                                           : number ^ int64_t{1} << pick(number > 64 ? 16 : 4));
    return std::to_string(before) + " is " + std::to_string(number);
  }

  std::string changeModifier(Instruction& instruction) {
    if (!instruction.modifiers.empty() && pick(2) == 0) {
      const auto dropped = instruction.modifiers.begin() + pick(instruction.modifiers.size());
      std::string change = "no " + dropped->name;
      instruction.modifiers.erase(dropped);
      return change;
    }
    if (instruction.mnemonic[0] != 'v' || instruction.operands.size() < 2)
      return {};
    if (instruction.encoding == Encoding::E32)
      instruction.encoding = Encoding::E64;
    if (pick(3) == 0 && !instruction.modifier("clamp"))
      return instruction.modifiers.emplace_back(Modifier{"clamp"}).name;
    const size_t index = 1 + pick(instruction.operands.size() - 1);
    const bool negate = pick(2) == 0;
    (negate ? instruction.operands[index].neg : instruction.operands[index].abs) ^= true;
    return (negate ? "neg" : "abs") + std::string(" on operand ") + std::to_string(index);
  }

  std::mt19937_64 random_;
  std::vector<Instruction> all_;
};

/// The verdict on values alone. A mutant that is no valid instruction is Unsupported.
inline Verdict verdictOnValues(const Subject& subject, const CheckOptions& options) {
  try {
    Graph graph(subject.target.waveSize);
    return decide(*compareWithMachine(graph, subject), options).verdict;
  } catch (const std::runtime_error&) {
    return Verdict::Unsupported;
  }
}

/// Gives each mutant to the prover with testing off, and separately to heavy testing.
inline void tryMutants(const CompiledProgram& compiled, const llvm::Function& function, unsigned wanted,
                       uint64_t seed, MutantCounts& counts, double proofSeconds = 0.1) {
  const Subject original = compiled.subject(function);
  if (verdictOnValues(original, {.seconds = 5 * proofSeconds}) != Verdict::Proved)
    return;
  Assembly assembly = original.assembly;
  MachineFunction& code = assembly.functions[assembly.find(function.getName()) - assembly.functions.data()];
  const std::vector<Instruction> unchanged = code.instructions;
  AssemblyMutator mutator(assembly, seed);
  const Subject mutant{function, assembly, original.target};
  for (unsigned attempt = 0, made = 0; made < wanted && attempt < 10 * wanted && !unchanged.empty();
       ++attempt) {
    code.instructions = unchanged;
    const std::string change = mutator.mutate(code);
    const Verdict tested = change.empty()
                               ? Verdict::Unsupported
                               : verdictOnValues(mutant, {.prove = false, .seconds = 0.5, .inputs = 1 << 16});
    if (tested == Verdict::Unsupported)
      continue;
    const Verdict proof = verdictOnValues(mutant, {.seconds = proofSeconds, .test = false});
    ++made;
    ++counts.tried;
    counts.refutedByProver += proof == Verdict::Miscompile ? 1 : 0;
    if (proof == Verdict::Proved && tested == Verdict::Miscompile) {
      ++counts.wronglyProved;
      counts.examples +=
          compiled.program().input().path + " @" + function.getName().str() + ", " + change + "\n";
    } else if (proof == Verdict::Miscompile || tested == Verdict::Miscompile) {
      ++counts.refuted;
    } else {
      ++(proof == Verdict::Proved ? counts.provedEquivalent : counts.undecided);
    }
  }
}

} // namespace wavecheck::samples
