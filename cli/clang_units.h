#pragma once

#include "verify/driver/units.h"

namespace wavecheck {

class Arguments;

/// A unit for each source and processor of the compiler's command line, or for those that -mcpu chooses.
/// Throws InputError.
std::vector<Unit> unitsOfCommand(const Arguments& arguments);

/// A unit for each processor that the flags name for this HIP or OpenCL file. Throws InputError.
std::vector<Unit> unitsOfSource(const std::string& path, const Arguments& arguments);

} // namespace wavecheck
