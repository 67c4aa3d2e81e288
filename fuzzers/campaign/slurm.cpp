#include "fuzzers/campaign/slurm.h"

#include "process/isolate.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include <cmath>

namespace wavecheck {
namespace {

/// For starting up, and for finishing what is in hand.
constexpr unsigned spareMinutes = 2;

std::string logPattern(llvm::StringRef folder) {
  return llvm::join(llvm::split(folder, '%'), "%%") + "/slurm/%A_%a.log";
}

} // namespace

std::vector<std::string> sbatchArguments(const JobArray& array) {
  std::vector<std::string> words{
      "--parsable", "--job-name=wavecheck", "--array=0-" + std::to_string(array.tasks - 1),
      "--cpus-per-task=" + std::to_string(array.coresForEach), "--output=" + logPattern(array.folder)};
  if (array.seconds > 0)
    words.push_back("--time=" + std::to_string(std::llround(std::ceil(array.seconds / 60)) + spareMinutes));
  return words;
}

std::string batchScript(const JobArray& array) {
  // Status 1 means that there are findings, which is no failure of the job.
  return "#!/bin/sh\n" + shellCommand(array.command) + " --seed=$((" +
         std::to_string(array.seed % INT32_MAX) + " + SLURM_ARRAY_TASK_ID))\ntest $? -le 1\n";
}

std::string submit(const JobArray& array) {
  const llvm::ErrorOr<std::string> sbatch = llvm::sys::findProgramByName("sbatch");
  if (!sbatch)
    throw InputError("sbatch: no such program; --slurm needs Slurm's client");
  makeFolder(array.folder + "/slurm");
  std::vector<std::string> command = sbatchArguments(array);
  command.insert(command.begin(), *sbatch);
  // Slurm hands the submitter's limits on to the job, so there must be none on memory.
  const ChildResult ending = runProgram(command, batchScript(array), {.memoryBytes = 0});
  if (ending.ending != Ending::Returned) {
    const auto [earlier, last] = llvm::StringRef(ending.errors).trim().rsplit('\n');
    throw InputError(earlier.empty() ? "sbatch: " + describeEnding(ending)
                                     : (last.empty() ? earlier : last).str());
  }
  return llvm::StringRef(ending.output).trim().split(';').first.str();
}

} // namespace wavecheck
