#include "codegen/compile/compilation.h"

#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

/// The first line that holds `mark`, or nothing.
llvm::StringRef lineWith(llvm::StringRef text, llvm::StringRef mark) {
  size_t at = text.find(mark);
  if (at == llvm::StringRef::npos)
    return {};
  return text.slice(text.rfind('\n', at) + 1, text.find('\n', at));
}

llvm::StringRef after(llvm::StringRef text, llvm::StringRef mark) {
  return lineWith(text, mark).split(mark).second;
}

/// Builds without assertions name DAG nodes by address, which differs from run to run.
std::string withoutAddresses(llvm::StringRef line) {
  constexpr size_t longestMessage = 300;
  // Those of a program that is not position-independent are short.
  llvm::Regex address(line.contains("Cannot select: 0x") ? "0x[0-9a-f]{6,}" : "0x[0-9a-f]{9,}");
  std::string text = line.take_front(longestMessage).str();
  while (address.match(text))
    text = address.sub("t", text);
  return text;
}

} // namespace

bool Compilation::fellBack(std::string_view function) const {
  return llvm::StringRef(diagnostics).contains("used fallback path for " + std::string(function) + "\n");
}

std::string Compilation::crashedPass() const {
  return llvm::StringRef(diagnostics).rsplit("Running pass '").second.split("' on ").first.str();
}

std::string Compilation::crashedFunction() const {
  return llvm::StringRef(diagnostics).rsplit("' on function '@").second.split("'\n").first.str();
}

Compilation compilationFrom(ChildResult ending) {
  Compilation result{.diagnostics = std::move(ending.errors)};
  if (ending.ending == Ending::Returned) {
    result.output = std::move(ending.output);
    return result;
  }

  result.wasKilled = wasKilled(ending);
  llvm::StringRef fatal = lineWith(result.diagnostics, "LLVM ERROR: ");
  llvm::StringRef error = after(result.diagnostics, "error: ");
  llvm::StringRef assertion = lineWith(result.diagnostics, "Assertion `");
  // GlobalISel reports what it cannot handle through the fatal-error path, in this form.
  bool globalISelDeclined = fatal.contains("(in function: ");
  bool exitedWithDiagnostic =
      ending.ending == Ending::Exited && ending.code == 1 && !(error.empty() && fatal.empty());
  result.status = globalISelDeclined || exitedWithDiagnostic ? Compilation::Status::Rejected
                                                             : Compilation::Status::Crashed;

  // After an error that is not fatal, the other functions are still compiled.
  if (exitedWithDiagnostic && fatal.empty())
    result.output = std::move(ending.output);

  if (ending.ending == Ending::TimedOut)
    result.message = "the compiler did not finish in time";
  else if (!fatal.empty() || !assertion.empty())
    result.message = withoutAddresses(fatal.empty() ? assertion : fatal);
  else if (exitedWithDiagnostic)
    result.message = withoutAddresses(error.starts_with("<unknown>:0:0: ") ? error.split(' ').second : error);
  else if (std::string pass = result.crashedPass(); !pass.empty())
    result.message = describeEnding(ending) + " in " + pass;
  else
    result.message = describeEnding(ending);
  return result;
}

Assembly readCode(std::string_view code, std::string_view path, const WaveSizeOf& waveSizeOf) {
  return isCodeObject(code) ? readCodeObject(code, path, waveSizeOf) : readAssembly(code, path);
}

} // namespace wavecheck
