#pragma once

#include "support/hex.h"
#include "verify/core/result.h"

#include <functional>

// Witnesses as people type and read them.
namespace wavecheck {

class Comparison;

/// A witness's memory as addresses, each with the hexadecimal digits of the bytes that follow it.
std::vector<std::pair<std::string, std::string>> memoryRuns(const Witness& witness);
/// Adds such a run. False if it is malformed.
bool addMemory(Witness& witness, llvm::StringRef address, llvm::StringRef digits);

/// The input of `wavecheck run`. In a value, `/` separates lanes and `,` the elements of a vector.
struct WitnessWords {
  std::vector<std::string> arguments;
  std::vector<std::string> settings; ///< `NAME=VALUE`, for any other input.
  std::vector<std::string> memory;   ///< `ADDRESS=BYTES`.
};

/// Lays what the words say over `witness`. Throws InputError.
void readWitness(const WitnessWords& words, const Comparison& comparison, Witness& witness);
WitnessWords writeWitness(const Witness& witness, const Comparison& comparison);

/// Drops the inputs, lanes and memory that are not needed for `stillFails`.
Witness simplifyWitness(const Counterexample& counterexample,
                        const std::function<bool(const Witness&)>& stillFails);

} // namespace wavecheck
