#pragma once

#include "superopt/code/line.h"

namespace wavecheck::superopt {

/// Given two straight-line versions of a function, says for which other values of one of its constants they
/// are proved to agree in `live`, and what the second's constants then become. There is a sentence for each
/// constant of a changed instruction that can vary while the rest stay.
std::vector<std::string> generaliseConstants(Machine& machine, llvm::ArrayRef<std::string> before,
                                             llvm::ArrayRef<std::string> after, const LiveBits& live);

} // namespace wavecheck::superopt
