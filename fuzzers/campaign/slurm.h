#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wavecheck {

/// Copies of one campaign command that share a folder.
struct JobArray {
  std::vector<std::string> command; ///< With an absolute program, and without --seed.
  std::string folder;               ///< Absolute. The logs go to its slurm/.
  unsigned tasks = 1;
  unsigned coresForEach = 1;
  double seconds = 0; ///< 0 leaves the limit to the partition.
  uint64_t seed = 1;  ///< Task N adds N.
};

/// sbatch's arguments, and the script for its standard input.
std::vector<std::string> sbatchArguments(const JobArray& array);
std::string batchScript(const JobArray& array);

/// Submits the array and returns its job id. Throws InputError.
std::string submit(const JobArray& array);

} // namespace wavecheck
