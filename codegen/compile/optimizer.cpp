#include "codegen/compile/optimizer.h"

#include "codegen/spelling/unknown_ir.h"
#include "codegen/target/release.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

namespace wavecheck {
namespace {

/// The opt in the folder in which a program really lies.
std::string optBeside(const std::string& program) {
  llvm::SmallString<128> path;
  if (llvm::sys::fs::real_path(findProgram(program), path))
    path = program;
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, "opt");
  if (!llvm::sys::fs::can_execute(path))
    throw FlagError("no opt lies beside " + program + "; name one with --opt");
  return path.str().str();
}

/// Tells a fault of the command or of the file from a verdict on the passes.
void checkUsage(const Compilation& result, const std::string& opt, const std::string& path,
                const InputFile& input) {
  llvm::SmallVector<llvm::StringRef> groups;
  const auto says = [&](const llvm::Twine& pattern) {
    return llvm::Regex(pattern.str(), llvm::Regex::Newline).match(result.diagnostics, &groups);
  };
  if (says("^'([^']*)' is not a recognized (processor|feature)"))
    throw FlagError((opt + ": unknown " + groups[2] + " '" + groups[1] + "'").str());
  if (result.succeeded())
    return;
  if (says("Unknown command line argument '([^']*)'"))
    throw FlagError(opt + ": unknown flag " + groups[1].str());
  if (says("<stdin>:([0-9]+):[0-9]+: error: (.*)"))
    throw InputError((input.path + ":" + groups[1] + ": " + opt + " cannot read this: " + groups[2]).str());
  if (says("syntax for the new pass manager"))
    throw FlagError(opt + ": this pass must be named with -passes");
  // What opt says under its own name, it says before any pass has run.
  if (says("^" + llvm::Regex::escape(path) + ": (.*)"))
    throw FlagError(opt + ": " + groups[1].str());
}

} // namespace

bool namesIrPasses(const LlcFlags& flags) { return flags.has("passes") || flags.has("p"); }

bool isIr(const InputFile& file) {
  return isBitcode(file.bytes) || llvm::StringRef(file.path).ends_with_insensitive(".ll");
}

Optimizer::Optimizer(const std::string& name, const Compiler& backend, double seconds)
    : name_(!name.empty() || backend.isLinked() ? name : optBeside(backend.name())),
      path_(name_.empty() ? optBeside(WAVECHECK_LINKED_LLC) : findProgram(name_)),
      limits_{.seconds = seconds, .memoryBytes = uint64_t{4} << 30} {
  if (name_.empty())
    return;
  const ChildResult banner = runProgram({path_, "--version"}, "", limits_);
  unsigned release = 0;
  if (llvm::StringRef(banner.output).split("LLVM version ").second.consumeInteger(10, release))
    throw InputError(name_ + ": not an opt: --version names no LLVM version");
  release_.assumeRelease(release);
}

std::string Optimizer::command() const {
  return name_.empty() ? "opt-" + std::to_string(linkedRelease) : name_;
}

Compilation Optimizer::run(const InputFile& input, LlcFlags flags, const std::string& triple) const {
  flags.set("S");
  flags.erase("disable-output");
  flags.erase("march");
  flags.set("mtriple", triple);
  // Unlike llc, opt keeps a layout that is not the target's, under which the IR would mean something else.
  if (flags.has("data-layout") || llvm::StringRef(input.bytes).contains("target datalayout"))
    flags.set("data-layout", llvm::Triple(triple).computeDataLayout());
  std::vector<std::string> words = flags.words();
  words.insert(words.begin(), {path_, "-o=-"});
  InputFile given = release_.readable(input);
  if (!isBitcode(given.bytes) && !hasChange(release_.release(), Change::NewerSyntax)) {
    TranslatedIr translated = translateIr(given.bytes, release_.release());
    leaveOutAllUnknown(translated, release_.release());
    given.bytes = std::move(translated.text);
  }
  Compilation result = compilationFrom(runProgram(words, given.bytes, limits_));
  checkUsage(result, command(), path_, input);
  return result;
}

} // namespace wavecheck
