#include "cli/arguments.h"
#include "cli/static_run.h"
#include "verify/driver/result_text.h"
#include "verify/driver/wait_text.h"

namespace wavecheck {
namespace {

StaticAnswer answer(Row row, const StaticSubject* subject, bool asJson) {
  WaitReport report;
  if (subject) {
    double start = processorSeconds();
    report = reportWaits(subject->code, subject->target, subject->waits);
    if (report.result.verdict == Verdict::Proved && !subject->refusal.empty())
      report = {{.verdict = Verdict::Unsupported, .method = "waits", .reason = subject->refusal}};
    row.result = report.result;
    row.seconds = processorSeconds() - start;
  }
  if (asJson)
    return {row, printJson(waitsAsJson(row, report, subject ? &subject->code : nullptr)) + "\n"};
  if (!report.hazards.empty())
    row.result.reason = counted(report.hazards.size(), "missing wait");
  return {row, subject ? waitsAsText(report, subject->code) : ""};
}

int checkOnlyWaits(const Arguments& arguments) {
  return runStatically(arguments, [&](Row row, const StaticSubject* subject) {
    return answer(std::move(row), subject, arguments.json());
  });
}

} // namespace

Command waitsCommand() {
  return {.name = "waits",
          .usage = "[llc flags] [OPTION...] [PATH...]",
          .summary = "Check only the wait counters of IR, MIR, assembly or a code object",
          .details = R"(
IR is compiled first. MIR goes through the passes that -run-pass and its kin name, and is taken as it
stands if they name none. Assembly and code objects need -mcpu only if they name no processor.

  proved        on no path is a register used while an operation on it may be in flight, and
                entries and returns have the ABI's waits
  miscompile    a wait is missing; the operation, the use and the path between them are shown

Advice lists waits that the registers do not need, or need less strongly, or need only in front of
their loop. The waits of the memory model's releases and acquires are not checked.
)",
          .options = {{"function", "NAME", "Check only this function; may be repeated"},
                      {"run-lines", "", "Take the configurations from each file's RUN lines"},
                      llcOption,
                      releaseOption,
                      clangOption,
                      {"require", "VERDICT", "With proved, also exit 1 if a function cannot be checked"},
                      compileTimeoutOption},
          .run = checkOnlyWaits};
}

} // namespace wavecheck
