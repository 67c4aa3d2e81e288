#include "cli/terminal.h"

#include "support/shell.h"
#include "verify/driver/result_text.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck {
namespace {

llvm::raw_ostream::Colors colourOf(Verdict verdict) {
  if (isFault(verdict))
    return llvm::raw_ostream::RED;
  return verdict == Verdict::Proved   ? llvm::raw_ostream::GREEN
         : verdict <= Verdict::Tested ? llvm::raw_ostream::CYAN
                                      : llvm::raw_ostream::YELLOW;
}

std::string excerptOf(const Row& row) {
  const std::string lines =
      row.result.counterexample ? describeLines(row.result.counterexample->excerpt) : "";
  return (lines.empty() ? "" : "the instructions that lead to it:\n" + indent(lines, "  ")) +
         "(--listing shows all " + counted(llvm::StringRef(row.assembly).count('\n'), "line") + ")";
}

} // namespace

ProgressLine::ProgressLine() : enabled_(llvm::errs().is_displayed() && llvm::errs().has_colors()) {}

void ProgressLine::show(const std::string& text) {
  if (!enabled_)
    return;
  unsigned columns = llvm::sys::Process::StandardErrColumns();
  llvm::errs() << "\r\033[K" + printable(text).substr(0, (columns > 0 ? columns : 80) - 1);
  shown_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(shown_, false))
    llvm::errs() << "\r\033[K";
}

void printVerdict(Verdict verdict) {
  bool coloured = llvm::outs().has_colors() && !std::getenv("NO_COLOR");
  llvm::outs().enable_colors(coloured);
  llvm::outs().changeColor(colourOf(verdict), isFault(verdict)) << llvm::left_justify(nameOf(verdict), 13);
  llvm::outs().resetColor();
}

void printRow(const Row& row, std::optional<Verdict> before, bool wholeListing) {
  llvm::raw_ostream& out = llvm::outs();
  out << "  ";
  printVerdict(row.result.verdict);
  out << '@' << printable(row.function);
  if (std::string details = describeResult(row.result); !details.empty())
    out << "  (" << details << ')';
  if (before)
    out << "  was " << nameOf(*before);
  out << '\n';

  constexpr std::string_view margin = "      ";
  if (!row.culprit.pass.empty())
    out << margin << "first wrong after " << printable(row.culprit.pass) << '\n';
  if (!row.culprit.evidence.empty())
    out << margin << printable(row.culprit.evidence) << '\n';
  if (row.result.coverage && !row.result.coverage->neverRan.empty())
    out << margin << "never ran:\n"
        << indent(indent(describeLines(row.result.coverage->neverRan), "  "), margin);
  if (row.result.verdict != Verdict::Miscompile && !row.result.counterexample)
    return;
  if (row.result.counterexample)
    out << indent(describeCounterexample(*row.result.counterexample), margin);
  if (row.result.verdict == Verdict::Miscompile)
    out << '\n'
        << indent(wholeListing || !isLong(row.assembly) ? row.assembly : excerptOf(row), margin) << '\n';
  if (!row.replay.empty())
    out << margin << "replay: " << printable(row.replay) << "\n\n";
}

} // namespace wavecheck
