#include "cli/arguments.h"
#include "cli/static_run.h"
#include "verify/driver/lint_text.h"
#include "verify/driver/result_text.h"

namespace wavecheck {
namespace {

StaticAnswer answer(Row row, const StaticSubject* subject, bool asJson) {
  StaticReport report;
  if (subject) {
    double start = processorSeconds();
    report = checkStatically(*subject);
    row.result = report.result();
    row.seconds = processorSeconds() - start;
  }
  if (asJson)
    return {row, printJson(lintAsJson(row, report)) + "\n"};
  if (!report.faults.empty())
    row.result.reason = counted(report.faults.size(), "fault") +
                        (report.refusal ? "; unsupported " + report.refusal->reason : "");
  return {row, lintAsText(report)};
}

int lint(const Arguments& arguments) {
  return runStatically(arguments, [&](Row row, const StaticSubject* subject) {
    return answer(std::move(row), subject, arguments.json());
  });
}

} // namespace

Command lintCommand() {
  return {.name = "lint",
          .usage = "[llc flags] [OPTION...] [PATH...]",
          .summary = "Check assembly, a code object or MIR against the hardware's rules, with no IR",
          .details = R"(
It checks wait counters, hazards, and what a kernel declares, over all paths and into the functions
that one calls. Assembly and code objects need -mcpu only if they name no processor. MIR goes through
the passes that -run-pass and its kin name, and is taken as it stands if they name none. IR, HIP and
OpenCL are compiled first.

  proved        no rule is broken. Nothing is said of the values that the code computes
  miscompile    a rule that AMD states is broken
  inconclusive  a rule that is known only from compilers is broken

A fault shows both instructions, the path between them, the rule, its source and the smallest fix.
Advice lists waits and no-ops that no rule needs, and never changes the exit status.
)",
          .options = {{"function", "NAME", "Check only this function; may be repeated"},
                      runLinesOption,
                      llcOption,
                      releaseOption,
                      clangOption,
                      {"require", "VERDICT",
                       "With proved, also exit 1 if a function is inconclusive or unchecked"},
                      compileTimeoutOption},
          .run = lint};
}

} // namespace wavecheck
