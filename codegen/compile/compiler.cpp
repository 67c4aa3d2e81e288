#include "codegen/compile/compiler.h"

#include "codegen/compile/clang_job.h"
#include "codegen/compile/linked_backend.h"
#include "codegen/compile/newer_bitcode.h"
#include "codegen/spelling/newer_ir.h"
#include "codegen/target/release.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

static_assert(LLVM_VERSION_MAJOR == linkedRelease);

/// A compiler that was killed from outside has said nothing of the input, so it gets further tries.
Compilation unlessKilled(const std::function<Compilation()>& compile) {
  constexpr unsigned mostTries = 3;
  for (unsigned tries = 1;; ++tries)
    if (Compilation result = compile(); !result.wasKilled || tries == mostTries)
      return result;
}

/// What a pattern's first group matches, or nothing.
std::string capture(llvm::StringRef text, llvm::StringRef pattern) {
  llvm::SmallVector<llvm::StringRef> groups;
  return llvm::Regex(pattern, llvm::Regex::Newline).match(text, &groups) ? groups[1].str() : "";
}

/// Tells a fault of the command or of the file from a verdict on the compiler.
void checkUsage(const Compilation& result, const std::string& llc, const InputFile& input,
                const LlcFlags& flags) {
  // Standard input goes by either name.
  std::string diagnostics = llvm::Regex("error: -:").sub("error: <stdin>:", result.diagnostics);
  llvm::StringRef text = diagnostics;
  auto refusesName = [&](llvm::StringRef name, const char* kind) {
    if (!name.empty() && text.contains(("'" + name + "' is not a recognized " + kind).str()))
      throw FlagError((llc + ": unknown " + kind + " '" + name + "'").str());
  };
  refusesName(flags.value("mcpu"), "processor");
  std::string features = flags.features();
  for (llvm::StringRef feature : llvm::split(features, ','))
    refusesName(feature, "feature");
  if (result.succeeded())
    return;
  if (std::string flag = capture(text, "Unknown command line argument '([^']*)'"); !flag.empty())
    throw FlagError(llc + ": unknown flag " + flag);
  if (std::string cause = capture(text, "(for the -.* option: .*|run-pass .*|unknown pass name .*)");
      !cause.empty())
    throw FlagError(llc + ": " + cause);
  if (std::string line = capture(text, "<stdin>:([0-9]+):[0-9]+: error: "); !line.empty())
    throw InputError(input.path + ":" + line + ": " + llc +
                     " cannot read this: " + capture(text, "[0-9]: error: (.*)"));
  if (text.contains("Reader: 'LLVM"))
    throw InputError(input.path + ": " + llc + " cannot read bitcode from a later release");
}

} // namespace

std::string findProgram(const std::string& name) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path || !llvm::sys::fs::can_execute(*path))
    throw InputError(name + ": no such program");
  return *path;
}

Compiler::Compiler() : version_(LLVM_VERSION_STRING), linked_(std::make_shared<LinkedBackend>()) {
  // Symbolising a crash's stack takes seconds, and only the name of the running pass is used.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", /*replace=*/0);
}

Compiler::Compiler(const std::string& llc) : Compiler() {
  if (llc.empty())
    return;
  name_ = llc;
  path_ = findProgram(llc);
  ChildResult banner = runProgram({path_, "--version"}, "", limits_);
  version_ = capture(banner.output, "LLVM version ([0-9]+[^ ]*)");
  if (version_.empty())
    throw InputError(llc + ": not an llc: --version names no LLVM version");
  readRelease();
  if (!llvm::Regex("amdg(cn|pu)").match(banner.output))
    throw InputError(llc + ": not an llc with the AMDGPU backend");
}

Compiler::Compiler(ClangJob job) : Compiler() {
  name_ = job.driver();
  path_ = job.program();
  version_ = job.version();
  clang_ = std::make_shared<ClangJob>(std::move(job));
  readRelease();
}

void Compiler::readRelease() {
  if (llvm::StringRef(version_).consumeInteger(10, release_) || release_ < oldestRelease)
    throw InputError(name_ + ": release " + version_ + " is older than " + std::to_string(oldestRelease));
}

void Compiler::assumeRelease(unsigned release) {
  if (release < oldestRelease)
    throw InputError("release " + std::to_string(release) + " is older than " +
                     std::to_string(oldestRelease));
  if (!isLinked() && release != release_)
    throw InputError(name_ + " is of release " + std::to_string(release_) + ", not " +
                     std::to_string(release));
  assumesRelease_ = isLinked();
  release_ = release;
}

void Compiler::refuseIfOnlyAssumed() const {
  if (isLinked() && release_ != linkedRelease)
    throw FlagError("--release is for code that is given; to compile with release " +
                    std::to_string(release_) + ", name its llc with --llc");
}

InputFile Compiler::readable(const InputFile& input) const {
  return laterProducerOf(input.bytes) ? InputFile{input.path, disassemble(input, path_, limits_)} : input;
}

const std::string& Compiler::frontEndOutput() const { return clang_->ir(limits_); }

Compiler Compiler::asLlc() const {
  if (!isClang())
    return *this;
  std::string llc = llvm::sys::path::parent_path(path_).str() + "/llc";
  if (!llvm::sys::fs::can_execute(llc))
    llc = "llc-" + std::to_string(release_);
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(llc);
  if (!found && release_ != linkedRelease)
    throw InputError("no llc lies beside " + path_ + ", and no " + llc + " is in PATH; name one with --llc");
  Compiler compiler(!found || llvm::sys::fs::equivalent(*found, WAVECHECK_LINKED_LLC) ? "" : llc);
  compiler.limits_ = limits_;
  return compiler;
}

std::string Compiler::command() const { return isLinked() ? "llc-" + std::to_string(linkedRelease) : name_; }

void Compiler::checkFlags(const LlcFlags& flags) const {
  if (!isLinked())
    return;
  for (const LlcFlags::Flag& flag : flags.all())
    if (!isKnownToLinkedLlc(flag.name))
      throw FlagError("unknown flag " + flag.word());
  try {
    describeTarget(tripleOf(flags, ""), flags.value("mcpu"), flags.features());
  } catch (const InputError& error) {
    throw FlagError(error.what());
  } catch (const Unsupported&) {
    return; // That is each function's verdict.
  }
}

Compilation Compiler::compile(const llvm::Module& module, const InputFile& input, LlcFlags flags) const {
  if (isClang())
    return unlessKilled(
        [&] { return clang_->compile(input.bytes, flags.value("filetype") == "obj", limits_); });
  refuseIfOnlyAssumed();
  // The same code, but with a warning that says which functions fell back.
  if (flags.value("global-isel-abort") == "0")
    flags.set("global-isel-abort", "2");
  if (isLinked() && LinkedBackend::takes(flags))
    return unlessKilled([&] { return linked_->compileIsolated(module, flags, limits_); });
  if (!flags.has("march"))
    flags.set("mtriple", module.getTargetTriple().str());
  if (hasChange(release_, Change::NewerSyntax))
    return runLlc(input, flags);
  // An older llc is given what a later release wrote in words that it knows.
  InputFile given = readable(input);
  if (!isBitcode(given.bytes))
    given.bytes = translateIr(given.bytes, release_).text;
  return runLlc(given, flags);
}

Compilation Compiler::runLlc(const InputFile& input, const LlcFlags& flags) const {
  refuseIfOnlyAssumed();
  std::vector<std::string> words = flags.words();
  words.insert(words.begin(), isLinked() ? findProgram(WAVECHECK_LINKED_LLC) : path_);
  words.emplace_back("-o=-");
  Compilation result = unlessKilled([&] { return compilationFrom(runProgram(words, input.bytes, limits_)); });
  checkUsage(result, command(), input, flags);
  return result;
}

void Compiler::warmUp(const LlcFlags& flags) const {
  LlcFlags plain;
  for (const LlcFlags::Flag& flag : flags.all())
    if (llvm::is_contained({"mtriple", "march", "mcpu", "mattr", "O", "global-isel"}, flag.name))
      plain.add(flag);
  // Any other flag might leave state behind, or make even this function fail.
  if (!isLinked() || plain != flags)
    return;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      parseModule({"warm-up", "define void @f() { ret void }"}, flags, context);
  applyFlags(*module, flags);
  if (linked_->compileIsolated(*module, flags, limits_).succeeded())
    linked_->compile(*module, flags);
}

} // namespace wavecheck
