#include "codegen/compile/clang_job.h"

#include "codegen/target/subarchitecture.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// Flags that choose what clang produces, or that make it write a file or colour its messages, or that
/// would leave the IR's arguments without their names.
constexpr StringRef droppedFlags[] = {"-E",
                                      "-MP",
                                      "-S",
                                      "-discard-value-names",
                                      "-emit-llvm",
                                      "-emit-llvm-bc",
                                      "-emit-llvm-uselists",
                                      "-emit-obj",
                                      "-fcolor-diagnostics",
                                      "-ffat-lto-objects",
                                      "-fsyntax-only",
                                      "-sys-header-deps"};
constexpr StringRef droppedPrefixes[] = {"-coverage-notes-file=", "-fembed-bitcode", "-flto",
                                         "-fthin-link-bitcode",   "-ftime-trace",    "-save-temps",
                                         "-stats-file="};
constexpr StringRef droppedWithValue[] = {"-MT",
                                          "-dependency-file",
                                          "-header-include-file",
                                          "-o",
                                          "-opt-record-file",
                                          "-serialize-diagnostic-file",
                                          "-split-dwarf-file",
                                          "-split-dwarf-output",
                                          "-stack-usage-file"};

/// Options that clang always gives LLVM, and that its backend does not read.
constexpr StringRef routineLlvmOptions[] = {"amdgpu-internalize-symbols",
                                            "treat-scalable-fixed-error-as-warning"};

std::vector<std::string> valuesOf(llvm::ArrayRef<std::string> words, StringRef flag) {
  std::vector<std::string> values;
  for (auto [word, next] : llvm::zip(words, words.drop_front()))
    if (word == flag)
      values.push_back(next);
  return values;
}

std::string lastValueOf(llvm::ArrayRef<std::string> words, StringRef flag) {
  std::vector<std::string> values = valuesOf(words, flag);
  return values.empty() ? "" : values.back();
}

std::string processorOf(llvm::ArrayRef<std::string> words) {
  std::string named = lastValueOf(words, "-target-cpu");
  return named.empty() ? processorOfTriple(lastValueOf(words, "-triple")) : named;
}

bool isOpenCl(llvm::ArrayRef<std::string> words) {
  return StringRef(lastValueOf(words, "-x")).starts_with("cl");
}

std::string backendLevel(llvm::ArrayRef<std::string> words) {
  for (StringRef word : llvm::reverse(words)) {
    if (!word.consume_front("-O"))
      continue;
    if (word == "0" || word == "1")
      return word.str();
    return word.empty() || word == "g" ? "1" : llvm::is_contained({"2", "s", "z"}, word) ? "2" : "3";
  }
  return isOpenCl(words) && !llvm::is_contained(words, "-cl-opt-disable") ? "2" : "0";
}

bool fusesAnywhere(llvm::ArrayRef<std::string> words) {
  if (llvm::is_contained(words, "-cl-fast-relaxed-math"))
    return true;
  for (StringRef word : llvm::reverse(words))
    if (word.consume_front("-ffp-contract="))
      return word == "fast";
  return false;
}

/// The first function that the IR only declares, and that a device library would define.
std::string missingLibraryFunction(StringRef ir, bool openCl) {
  for (StringRef line : llvm::split(ir, '\n')) {
    StringRef name = line.starts_with("declare ") ? line.split('@').second.split('(').first : "";
    // All of OpenCL's built-in functions are overloaded, and so have mangled names.
    if (name.starts_with("__ocml_") || name.starts_with("__ockl_") || (openCl && name.starts_with("_Z")))
      return StringRef(llvm::demangle(name)).split('(').first.str();
  }
  return "";
}

} // namespace

ClangJob::ClangJob(std::string driver, std::string version, llvm::ArrayRef<std::string> words)
    : driver_(std::move(driver)), version_(std::move(version)) {
  // Bitcode as the output of a command that does not ask for it goes to the linker.
  wasLinkTime_ = llvm::is_contained(words, "-emit-llvm-bc");
  for (size_t at = 0; at < words.size(); ++at) {
    StringRef word = words[at];
    if (llvm::is_contained(droppedWithValue, word))
      ++at;
    else if (!llvm::is_contained(droppedFlags, word) &&
             llvm::none_of(droppedPrefixes, [&](StringRef prefix) { return word.starts_with(prefix); }))
      words_.push_back(word.str());
  }
  source_ = words_.back();
  words_.pop_back();
  if (StringRef(source_).starts_with('-'))
    throw InputError(driver_ + ": the source must be a file, and the last word of a -cc1 command");
  // The same code, but with a warning that says which functions fell back.
  llvm::replace(words_, std::string("-global-isel-abort=0"), std::string("-global-isel-abort=2"));
}

std::string ClangJob::targetId() const {
  std::string id = processorOf(words_);
  std::vector<std::string> features = valuesOf(words_, "-target-feature");
  for (const char* setting : {"sramecc", "xnack"})
    for (const std::string sign : {"+", "-"})
      if (llvm::is_contained(features, sign + setting))
        id += ":" + (setting + sign);
  return id;
}

LlcFlags ClangJob::backendFlags() const {
  LlcFlags flags;
  if (std::string processor = processorOf(words_); !processor.empty())
    flags.set("mcpu", processor);
  if (std::vector<std::string> features = valuesOf(words_, "-target-feature"); !features.empty())
    flags.set("mattr", llvm::join(features, ","));
  flags.set("O", backendLevel(words_));
  if (fusesAnywhere(words_))
    flags.set("fp-contract", "fast");
  LlcFlags options(valuesOf(words_, "-mllvm"));
  for (const LlcFlags::Flag& flag : options.all())
    if (!llvm::is_contained(routineLlvmOptions, flag.name))
      flags.set(flag.name, flag.value);
  return flags;
}

const std::string& ClangJob::ir(const Limits& limits) {
  if (ir_)
    return *ir_;
  std::string text = runFrontEnd(limits);
  auto missing = [&] { return substitute_ ? missingLibraryFunction(text, isOpenCl(words_)) : ""; };
  if (substitute_ && !substitute_->empty() && !missing().empty()) {
    // libclc looks for the global offset where Mesa puts it. Under HSA it would find a count of groups there.
    words_.insert(words_.end(),
                  {"-mlink-builtin-bitcode", *substitute_, "-Dget_global_offset(axis)=((size_t)0)",
                   "-Dget_global_id(axis)=(get_group_id(axis)*get_local_size(axis)+get_local_id(axis))"});
    text = runFrontEnd(limits);
  }
  if (std::string name = missing(); !name.empty())
    throw InputError(source_ + ": " + name + " needs the ROCm device library, which " + driver_ +
                     " cannot find for " + targetId() + "; name it with --rocm-device-lib-path=DIR");
  return ir_.emplace(std::move(text));
}

std::string ClangJob::runFrontEnd(const Limits& limits) const {
  ChildResult result = run({"-emit-llvm"}, std::nullopt, limits);
  if (result.ending == Ending::Returned)
    return std::move(result.output);
  if (std::string error = firstError(result.errors); result.ending == Ending::Exited && !error.empty())
    throw InputError(error + " (" + driver_ + ", compiling " + source_ + ")");
  if (StringRef flag = StringRef(result.errors).split("Unknown command line argument '").second;
      !flag.empty())
    throw FlagError(driver_ + ": unknown flag " + flag.split('\'').first.str());
  throw InputError(source_ + ": " + driver_ +
                   " failed before it reached its backend: " + compilationFrom(std::move(result)).message);
}

Compilation ClangJob::compile(std::string_view ir, bool asObject, const Limits& limits) const {
  std::string action = asObject ? "-emit-obj" : "-S";
  // Text does not keep the order of a value's uses, on which the backend's choices may depend. So the whole
  // is compiled from its source again, and gets the very code that the user does.
  ChildResult result = ir == ir_ ? run({action}, std::nullopt, limits)
                                 : run({action, "-disable-llvm-passes", "-x", "ir"}, ir, limits);
  // llc's words for what ends the backend.
  for (StringRef mark = "fatal error: error in backend: "; StringRef(result.errors).contains(mark);)
    result.errors.replace(result.errors.find(mark), mark.size(), "LLVM ERROR: ");
  return compilationFrom(std::move(result));
}

ChildResult ClangJob::run(std::vector<std::string> action, std::optional<std::string_view> ir,
                          const Limits& limits) const {
  std::vector<std::string> command;
  for (size_t at = 0; at < words_.size(); ++at) {
    if (ir && llvm::is_contained({"-mlink-builtin-bitcode", "-mlink-bitcode-file"}, words_[at]))
      ++at;
    else if (words_[at] != "-w")
      command.push_back(words_[at]);
  }
  llvm::append_range(command, std::move(action));
  command.insert(command.end(), {"-Wno-error", "-fno-diagnostics-show-option", "-fno-caret-diagnostics", "-o",
                                 "-", ir ? "-" : source_});
  return runProgram(command, ir.value_or(""), limits);
}

std::string firstError(StringRef diagnostics) {
  llvm::SmallVector<StringRef> groups;
  if (llvm::Regex("^(.*:[0-9]+):[0-9]+: (fatal )?error: (.*)$", llvm::Regex::Newline)
          .match(diagnostics, &groups))
    return (groups[1] + ": " + groups[3]).str();
  return diagnostics.split("error: ").second.split('\n').first.str();
}

} // namespace wavecheck
