#include "codegen/compile/clang_command.h"

#include "codegen/compile/compiler.h"
#include "support/files.h"
#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;

constexpr Limits driverLimits{.seconds = 30, .memoryBytes = 0};
constexpr const char* libclc = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

bool isLauncher(StringRef word) {
  return llvm::is_contained({"ccache", "sccache"}, llvm::sys::path::filename(word));
}

bool namesCompiler(StringRef word) {
  llvm::Regex compiler("^([^ ]*-)?((amd)?clang(\\+\\+)?(-[0-9.]+)?|hipcc(\\.pl|\\.bin)?)$");
  return isLauncher(word) || compiler.match(llvm::sys::path::filename(word));
}

bool isQuotedCommand(StringRef word) {
  return word.contains(' ') && namesCompiler(word.split(' ').first) && !llvm::sys::fs::exists(word);
}

/// What a compiler's driver says that it would do.
struct Plan {
  std::vector<Words> jobs;
  std::string version;
  std::string error;
};

std::string versionIn(StringRef banner) {
  llvm::SmallVector<StringRef> groups;
  return llvm::Regex("clang version ([0-9]+[^ \n]*)").match(banner, &groups) ? groups[1].str() : "";
}

/// Leaves out the flags that split a job into steps, or that write or delete a file even when no job runs.
Words withoutSideOutputs(const Words& command) {
  Words kept;
  for (size_t at = 0; at < command.size(); ++at) {
    StringRef word = command[at];
    if (llvm::is_contained({"-MJ", "-serialize-diagnostics", "--serialize-diagnostics"}, word))
      ++at;
    else if (!word.starts_with("-MJ") && !word.starts_with("-save-temps") &&
             !word.starts_with("--save-temps"))
      kept.push_back(word.str());
  }
  return kept;
}

Plan planOf(Words command) {
  std::string driver = command[0];
  command[0] = findProgram(driver);
  if (command.size() > 1 && command[1] == "-cc1")
    return {{command}, versionIn(runProgram({command[0], "--version"}, "", driverLimits).output)};

  command = withoutSideOutputs(command);
  command.insert(command.begin() + 1, "-###");
  ChildResult answer = runProgram(command, "", driverLimits);
  Plan plan{.version = versionIn(answer.errors)};
  for (StringRef line : llvm::split(answer.errors, '\n')) {
    if (!line.starts_with(" \"") && plan.error.empty())
      plan.error = firstError(line);
    else if (Words job = splitWords(line); job.size() > 2 && job[1] == "-cc1")
      plan.jobs.push_back(std::move(job));
  }
  if (plan.error.empty() && answer.ending != Ending::Returned)
    plan.error = answer.errors.empty() ? describeEnding(answer)
                                       : StringRef(answer.errors).trim().split('\n').first.str();
  return plan;
}

bool isForAmdgpu(const Words& job) {
  auto triple = llvm::find(job, "-triple");
  return job.end() - triple > 1 && StringRef(triple[1]).starts_with("amdg");
}

std::vector<ClangJob> deviceJobs(const std::string& driver, const Plan& plan) {
  if (!plan.error.empty())
    throw InputError(driver + ": " + plan.error);
  if (plan.version.empty())
    throw InputError(driver + ": not a clang: it names no clang version");
  std::vector<ClangJob> jobs;
  for (const Words& job : llvm::make_filter_range(plan.jobs, isForAmdgpu))
    jobs.emplace_back(driver, plan.version, job);
  if (jobs.empty())
    throw InputError(driver + ": the command compiles nothing for an AMDGPU processor");
  return jobs;
}

/// A file that defines HIP's keywords itself, or does without them, is quicker to compile without the
/// headers, and may clash with them.
bool needsHipHeaders(StringRef text) {
  return text.contains("hip/hip_") || (llvm::Regex("__(global|device)__").match(text) &&
                                       !llvm::Regex("define[ \t]+__(global|device)__").match(text));
}

std::string chooseClang(bool withHipHeaders) {
  Words names = {"clang-" + std::to_string(linkedRelease), "amdclang", "clang"};
  // hipcc knows the clang that its headers and libraries were made for.
  names.insert(withHipHeaders ? names.begin() : names.end(), "hipcc");
  for (const std::string& name : names)
    if (llvm::sys::findProgramByName(name))
      return name;
  throw FlagError("none of " + llvm::join(names, ", ") + " is in PATH; name a compiler with --clang=PATH");
}

void addFeature(Words& command, StringRef feature) {
  // The driver must know the wave's size, to choose libraries by it.
  if (feature == "+wavefrontsize64")
    command.emplace_back("-mwavefrontsize64");
  else if (!feature.empty())
    command.insert(command.end(), {"-Xclang", "-target-feature", "-Xclang", feature.str()});
}

void addBackendFlags(Words& command, const LlcFlags& flags, bool isHip) {
  for (const LlcFlags::Flag& flag : flags.all()) {
    std::string value = flag.value.value_or("");
    if (flag.name == "mcpu")
      continue;
    if (flag.name == "O")
      command.push_back(flag.word());
    else if (flag.name == "fp-contract")
      command.push_back("-ffp-contract=" + value);
    else if (flag.name == "amdhsa-code-object-version")
      command.push_back("-mcode-object-version=" + value);
    else if (flag.name == "mtriple" && !isHip)
      command.push_back("--target=" + value);
    else if (flag.name == "mattr")
      for (StringRef feature : llvm::split(value, ','))
        addFeature(command, feature);
    else if (flag.word() != "-mtriple=amdgcn-amd-amdhsa")
      command.insert(command.end(), {"-mllvm", flag.word()});
  }
  if (flags.has("mcpu"))
    command.push_back((isHip ? "--offload-arch=" : "-mcpu=") + flags.value("mcpu"));
}

} // namespace

bool isKernelSource(StringRef path) {
  return mayBeHip(path) ||
         llvm::is_contained({".hip", ".cl", ".clcpp"}, llvm::sys::path::extension(path).lower());
}

bool mayBeHip(StringRef path) {
  return llvm::is_contained({".cc", ".cpp", ".cu", ".cxx"}, llvm::sys::path::extension(path).lower());
}

bool startsCompilerCommand(StringRef word) { return namesCompiler(word) || isQuotedCommand(word); }

Words unquoteCommand(const Words& words) {
  if (!isQuotedCommand(words[0]))
    return words;
  Words command = splitWords(words[0]);
  command.insert(command.end(), words.begin() + 1, words.end());
  return command;
}

std::vector<ClangJob> jobsOfCommand(Words words, const std::string& clang) {
  if (words.size() > 1 && isLauncher(words[0]))
    words.erase(words.begin());
  if (!clang.empty())
    words[0] = clang;
  return deviceJobs(words[0], planOf(words));
}

std::vector<ClangJob> jobsOfSource(const std::string& path, const SourceOptions& options) {
  std::string extension = llvm::sys::path::extension(path).lower();
  bool isHip = extension == ".hip" || mayBeHip(path);
  std::string text = readFile(path);
  bool withHipHeaders = isHip && needsHipHeaders(text);
  auto namesProcessor = [](StringRef word) { return word.starts_with("--offload-arch"); };
  if (!options.backendFlags.has("mcpu") && !(isHip && llvm::any_of(options.clangFlags, namesProcessor)))
    throw FlagError("name the processor to compile for, as in -mcpu=gfx942");

  Words command = {options.clang.empty() ? chooseClang(withHipHeaders) : options.clang, "-O3", "-S"};
  if (isHip)
    command.emplace_back("--cuda-device-only");
  else
    command.emplace_back("--target=amdgcn-amd-amdhsa");
  if (extension == ".cl")
    command.emplace_back("-cl-std=CL2.0");
  if (isHip && !withHipHeaders)
    command.insert(command.end(), {"-nogpuinc", "-std=c++17"});
  addBackendFlags(command, options.backendFlags, isHip);
  llvm::append_range(command, options.clangFlags);
  command.insert(command.end(), {"-x", isHip ? "hip" : extension.substr(1), pathAsOperand(path)});

  Plan plan = planOf(command);
  auto namesLibrary = [](StringRef word) {
    return word.contains("-device-lib") || word.contains("-rocm-path");
  };
  if (!StringRef(plan.error).contains("ROCm device library") ||
      llvm::any_of(options.clangFlags, namesLibrary))
    return deviceJobs(command[0], plan);
  // Many kernels need no library.
  command.insert(command.begin() + 1, "-nogpulib");
  std::vector<ClangJob> jobs = deviceJobs(command[0], planOf(command));
  for (ClangJob& job : jobs)
    job.lacksLibrary(!isHip && llvm::sys::fs::exists(libclc) ? libclc : "");
  return jobs;
}

} // namespace wavecheck
