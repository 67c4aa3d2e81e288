#include "verify/driver/replay_command.h"

#include "support/files.h"
#include "support/shell.h"
#include "verify/core/knowledge.h"
#include "verify/driver/witness_text.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {

std::string replayCommand(const Unit& unit, const VerifyOptions& options, const Row& row,
                          const Comparison& comparison) {
  std::string pipeline;
  std::string operand = pathAsOperand(row.file);
  for (const LlcFlags& flags : unit.opt ? unit.opt->earlier : std::vector<LlcFlags>()) {
    std::vector<std::string> words = {unit.opt->program.command(), "-S"};
    llvm::append_range(words, flags.words());
    words.push_back(std::exchange(operand, "-"));
    pipeline += shellCommand(words) + " | ";
  }

  std::vector<std::string> words = {"wavecheck", "run"};
  llvm::append_range(words, unit.invocation.empty() ? unit.flags.words() : unit.invocation);
  if (unit.opt && unit.opt->isLast) {
    if (!unit.opt->program.name().empty() || !namesIrPasses(unit.flags))
      words.push_back("--opt=" + unit.opt->program.command());
  } else if (!options.compiler.isLinked()) {
    words.push_back("--llc=" + options.compiler.name());
  }
  if (options.compiler.assumesRelease())
    words.push_back("--release=" + std::to_string(options.compiler.release()));
  if (options.code)
    words.push_back("--asm=" + options.code->path);
  if (unit.invocation.empty())
    words.push_back(operand);
  words.push_back("--function=" + row.function);
  if (options.check.knowledge)
    llvm::append_range(words, options.check.knowledge->options);

  const WitnessWords input = writeWitness(row.result.counterexample->witness, comparison);
  llvm::append_range(words, input.arguments);
  for (const std::string& setting : input.settings)
    words.push_back("--set=" + setting);
  for (const std::string& run : input.memory)
    words.push_back("--memory=" + run);
  return pipeline + shellCommand(words);
}

} // namespace wavecheck
