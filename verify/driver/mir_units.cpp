#include "verify/driver/mir_units.h"

#include "codegen/mir/mir_program.h"
#include "verify/comparisons/mir_memory.h"
#include "verify/comparisons/target_mir_comparison.h"
#include "verify/driver/allocated_mir.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/mir_check.h"
#include "verify/driver/row_pool.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

std::string bodyOf(llvm::StringRef yaml) {
  return yaml.split("\nbody:").second.split('\n').second.split("\n...").first.rtrim().str() + "\n";
}

llvm::StringRef stackOf(llvm::StringRef yaml) {
  return yaml.split("\nfixedStack:").second.split("\nentry_values:").first;
}

class MirChecker {
public:
  MirChecker(MirProgram& program, const VerifyOptions& options)
      : program_(program), options_(options),
        whole_(options.code ? program.take(*options.code) : program.run()) {}

  const Compilation& compilation() const { return whole_.compilation; }

  Row emptyRow(const llvm::MachineFunction& function) const {
    return rowFor(irFunctionOf(function), program_.input().path, program_.flags(), program_.compiler());
  }

  Row check(const llvm::MachineFunction& function, const CheckOptions& check) {
    Row row = emptyRow(function);
    std::optional<MirOutput> alone;
    if (!whole_.isReadable() && !options_.code && program_.file().functions().size() > 1)
      alone = program_.runAlone(function);
    double start = processorSeconds();
    try {
      row.result = judge(function, alone ? *alone : whole_, check, row);
    } catch (const Unsupported& error) {
      row.result = {.verdict = Verdict::Unsupported, .reason = error.what()};
    }
    row.seconds = processorSeconds() - start;
    if (!options_.wantListings && !isFault(row.result.verdict) && !row.result.counterexample)
      row.source = row.assembly = "";
    return row;
  }

private:
  Result judge(const llvm::MachineFunction& function, MirOutput& output, const CheckOptions& check,
               Row& row) {
    if (!output.compilation.succeeded())
      return failureOf(output.compilation);
    const Progress progress = progressOf(program_, output);
    if (const std::optional<MirSubject> subject = subjectOf(function, output))
      requireSameMode(*subject);
    if (stageOf(function) != MirStage::Allocated)
      return judgeAsMir(function, output, check, row);
    try {
      return withWhatAssemblyHides(function, output, check, judgeAsAssembly(function, output, check, row));
    } catch (const Unsupported&) {
      // Only assembly shows whether waits and no-ops are right.
      if (progress.hasWaits || progress.hasNoOps || progress.hasAluWaits)
        throw;
      return judgeAsMir(function, output, check, row);
    }
  }

  /// Nothing unless the output is MIR.
  std::optional<MirSubject> subjectOf(const llvm::MachineFunction& function, const MirOutput& output) const {
    if (!output.mir)
      return std::nullopt;
    return MirSubject{function, output.functionNamed(irFunctionOf(function).getName()),
                      program_.targetOf(function)};
  }

  /// Assembly has no fences or memory operands, and its comparison leaves out MODE.
  Result withWhatAssemblyHides(const llvm::MachineFunction& function, MirOutput& output,
                               const CheckOptions& check, Result result) {
    const std::optional<MirSubject> subject = subjectOf(function, output);
    if (result.verdict > Verdict::Tested || !subject ||
        (!hasOrderedAccesses(function) && !returnsMode(*subject)))
      return result;
    CheckOptions testing = check;
    testing.prove = false;
    Row unused;
    Result asMir = judgeAsMir(function, output, testing, unused);
    return asMir.counterexample ? asMir : withLostOrdering(*subject, std::move(result));
  }

  Result judgeAsMir(const llvm::MachineFunction& function, MirOutput& output, const CheckOptions& check,
                    Row& row) {
    const Target target = program_.targetOf(function);
    const llvm::MachineFunction& after = output.functionNamed(irFunctionOf(function).getName());
    const std::string first = program_.file().print(function), second = output.mir->print(after);
    row.source = bodyOf(first);
    row.assembly = bodyOf(second);
    if (row.source == row.assembly && stackOf(first) == stackOf(second))
      return {.verdict = Verdict::Proved, .method = "unchanged"};
    return checkMirFunction({function, after, target}, check);
  }

  Result judgeAsAssembly(const llvm::MachineFunction& function, MirOutput& output, const CheckOptions& check,
                         Row& row) {
    const std::string name = irFunctionOf(function).getName().str();
    std::shared_ptr<const Assembly> before = program_.codeOf(function);
    std::shared_ptr<const Assembly> after = output.codeOf(name);
    row.source = before->find(name)->text;
    row.assembly = after->find(name)->text;
    AllocatedMir mir{name, *before, *after, program_.targetOf(function), progressOf(program_, output)};
    if (mir.progress.hasWaits)
      mir.waits.eachFlatReachesLds = output.flatAccessesAfter(function);
    mir.interface = [&] { return describeInterface(program_.file(), function); };
    if (output.mir)
      mir.checkAsMir = [&] { return judgeAsMir(function, output, check, row); };
    // Printing would expand the pseudo-instructions in the very way that is to be checked.
    const std::string passes = program_.flags().value("run-pass") + program_.flags().value("passes");
    mir.prefersMir = output.mir && llvm::Regex("post-?ra-?pseudos").match(passes);
    return checkAllocatedMir(mir, check);
  }

  MirProgram& program_;
  const VerifyOptions& options_;
  MirOutput whole_;
};

} // namespace

void verifyMir(InputFile input, const LlcFlags& flags, const VerifyOptions& options, const JobSlots& slots,
               const Send& sendCode, const Send& sendRow) {
  MirProgram program(std::move(input), flags, options.compiler);
  std::vector<const llvm::MachineFunction*> functions = program.file().functions();
  std::erase_if(functions, [&](const llvm::MachineFunction* function) {
    return !options.functions.empty() &&
           !llvm::is_contained(options.functions, displayName(irFunctionOf(*function)));
  });
  MirChecker checker(program, options);
  if (options.wantCode && checker.compilation().succeeded())
    sendCode(checker.compilation().output);
  RowWork work{[&](size_t item) { return checker.emptyRow(*functions[item]); },
               [&](size_t item, const CheckOptions& check) { return checker.check(*functions[item], check); },
               options.claimFolder};
  checkInWorkers(work, 0, functions.size(), options.check, slots, sendRow);
}

} // namespace wavecheck
