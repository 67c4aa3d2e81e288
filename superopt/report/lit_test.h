#pragma once

#include "superopt/report/example.h"

namespace wavecheck::superopt {

/// A test that fails on llc's code, and passes on the improved code. It names operands only where it must.
std::string litTestOf(const Example& example);

/// llc's code and the improved code as the lines of a diff, without the waits on entry and the return.
std::string diffOf(const Example& example);

} // namespace wavecheck::superopt
