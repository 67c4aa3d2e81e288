#pragma once

#include "verify/driver/static_inputs.h"

// What `waits` and `lint` share: the run over files, and the frame of their output.
namespace wavecheck {

class Arguments;

struct StaticAnswer {
  Row row;          ///< Its verdict counts, and without --json its reason is shown.
  std::string text; ///< With --json the whole line, and otherwise what goes under the function's name.
};

/// Answers for one function, in a worker. Without a subject there is no code, and the row says why.
using StaticJudge = std::function<StaticAnswer(Row row, const StaticSubject* subject)>;

/// Prints the answer for each function of the command line's files, and returns the exit status.
int runStatically(const Arguments& arguments, const StaticJudge& judge);

} // namespace wavecheck
