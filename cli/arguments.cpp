#include "cli/arguments.h"

#include "cli/knowledge.h"
#include "codegen/compile/clang_command.h"
#include "codegen/compile/given_code.h"
#include "codegen/compile/program.h"
#include "process/pool.h"
#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/decide.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cmath>

namespace wavecheck {
namespace {

constexpr unsigned mostJobs = 1024;

constexpr Option common[] = {
    {"json", "", "Write JSON Lines, and nothing else, to standard output"},
    {"jobs", "N", "Also -jN: use N processes (default: one for each core)"},
    {"timeout", "SECONDS", "Processor time for checking each function"},
    {"no-cache", "", "Reuse no result of an earlier run"},
    {"help", "", "Show this text"},
};

/// Negative numbers are operands.
bool isFlag(llvm::StringRef word) {
  if (!word.consume_front("-") || word.empty() || llvm::isDigit(word[0]) || word[0] == '.')
    return false;
  return !llvm::is_contained({"inf", "nan"}, word.take_while([](char c) { return c != ',' && c != '/'; }));
}

/// Spells the short options out.
std::string expandShortOption(llvm::StringRef word) {
  if (word == "-h")
    return "--help";
  if (word == "-j")
    return "--jobs";
  if (word.starts_with("-j") && (llvm::isDigit(word[2]) || word[2] == '='))
    return "--jobs=" + word.drop_front(2).ltrim('=').str();
  return word.str();
}

const Option* findOption(const Command& command, llvm::StringRef word) {
  std::string_view name = word.ltrim('-').split('=').first;
  for (std::span<const Option> options : {std::span(command.options), commonOptions()})
    for (const Option& option : options)
      if (option.name == name)
        return &option;
  return nullptr;
}

/// A folder of LLVM's sources is called clang too, and a file of IR may be `from-clang`.
bool startsCommand(std::span<const std::string> words) {
  if (!startsCompilerCommand(words[0]))
    return false;
  bool mayBeInput = llvm::sys::fs::exists(words[0]) && !llvm::sys::fs::can_execute(words[0]);
  return !mayBeInput || llvm::any_of(words, isKernelSource);
}

/// How many words a flag of clang's takes, or 0 if the flag is llc's.
size_t lengthOfClangFlag(std::span<const std::string> words) {
  constexpr llvm::StringRef withValue[] = {
      "--param",  "--sysroot",     "-D",          "-I",      "-MF",        "-MT",
      "-U",       "-Xarch_device", "-Xarch_host", "-Xclang", "-idirafter", "-imacros",
      "-include", "-iquote",       "-isystem",    "-mllvm",  "-target",    "-x"};
  llvm::StringRef word = words[0];
  if (llvm::is_contained(withValue, word))
    return std::min<size_t>(2, words.size());
  return llvm::is_contained({"-O0", "-O1", "-O2", "-O3"}, word) ||
                 isKnownToLinkedLlc(word.ltrim('-').split('=').first)
             ? 0
             : 1;
}

std::string defaultCacheFolder() {
  // The XDG specification says to ignore a path that is not absolute.
  const char* named = std::getenv("XDG_CACHE_HOME");
  llvm::SmallString<128> folder(named ? named : "");
  if (!llvm::sys::path::is_absolute(folder)) {
    if (!llvm::sys::path::home_directory(folder) || !llvm::sys::path::is_absolute(folder))
      return "";
    llvm::sys::path::append(folder, ".cache");
  }
  llvm::sys::path::append(folder, "wavecheck", "proofs");
  return folder.str().str();
}

} // namespace

std::span<const Option> commonOptions() { return common; }

Arguments::Arguments(const Command& command, const std::vector<std::string>& words)
    : takesSources_(findOption(command, clangOption.name)) {
  // Whose an unknown flag is depends on the inputs, which may come after it.
  if (takesSources_)
    read(command, words, /*withClangFlags=*/true);
  if (!takesSources_ || (!clangFlags_.empty() && !namesSources()))
    read(command, words, /*withClangFlags=*/false);
}

void Arguments::read(const Command& command, std::vector<std::string> words, bool withClangFlags) {
  values_.clear();
  operands_ = compilerCommand_ = clangFlags_ = {};
  llcFlags_ = {};
  for (std::span<std::string> rest = words; !rest.empty();) {
    rest[0] = expandShortOption(rest[0]);
    bool awaitsCommand = takesSources_ && compilerCommand_.empty();
    size_t taken = 1;
    if (rest[0] == "--") {
      rest = rest.subspan(1);
      llvm::append_range(awaitsCommand && !rest.empty() && startsCommand(rest) ? compilerCommand_ : operands_,
                         rest);
      break;
    }
    if (!isFlag(rest[0]) && awaitsCommand && startsCommand(rest))
      taken = readCompilerCommand(command, rest);
    else if (!isFlag(rest[0]))
      operands_.push_back(rest[0]);
    else if (const Option* option = findOption(command, rest[0]))
      taken = readOption(*option, rest);
    else if (!command.takesLlcFlags)
      throw InputError("unknown option " + rest[0]);
    else if (taken = withClangFlags ? lengthOfClangFlag(rest) : 0; taken > 0)
      llvm::append_range(clangFlags_, rest.first(taken));
    else
      taken = llcFlags_.read(rest);
    rest = rest.subspan(taken);
  }
}

/// The command ends at the first of wavecheck's own options.
size_t Arguments::readCompilerCommand(const Command& command, std::span<const std::string> words) {
  for (const std::string& word : words) {
    if (std::string spelt = expandShortOption(word); spelt.starts_with("--") && findOption(command, spelt))
      break;
    compilerCommand_.push_back(word);
  }
  return compilerCommand_.size();
}

bool Arguments::namesSources() const {
  return llvm::any_of(operands_, [](const std::string& operand) {
    try {
      return isKernelSource(findInputs({operand}, /*orSources=*/true)[0]);
    } catch (const InputError&) {
      return false; // It is reported when the inputs are listed.
    }
  });
}

size_t Arguments::readOption(const Option& option, std::span<const std::string> words) {
  std::string name(option.name);
  llvm::StringRef word = words[0];
  if (option.value.empty() && word.contains('='))
    throw InputError("--" + name + " takes no value");
  bool takesNext = !option.value.empty() && !word.contains('=') && words.size() > 1;
  std::string text = takesNext ? words[1] : word.split('=').second.str();
  if (!option.value.empty() && text.empty())
    throw InputError("--" + name + " needs a value: " + std::string(option.value));
  values_[name].push_back(text);
  return takesNext ? 2 : 1;
}

const std::string& Arguments::soleOperand(std::string_view what) const {
  if (operands_.size() != 1)
    throw InputError("expected one " + std::string(what) + ", got " + std::to_string(operands_.size()));
  return operands_[0];
}

LlcFlags Arguments::compileFlags(const Compiler& compiler) const {
  LlcFlags flags = llcFlags_;
  flags.erase("o");
  if (LlcFlags removed = carryOnToCode(flags); !removed.all().empty())
    note("carrying on to assembly in spite of " + removed.text());
  compiler.checkFlags(flags);
  return flags;
}

std::string Arguments::value(std::string_view option, std::string_view otherwise) const {
  return has(option) ? values(option).back() : std::string(otherwise);
}

std::string Arguments::required(std::string_view option) const {
  if (!has(option))
    throw InputError("--" + std::string(option) + " is required");
  return value(option);
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  auto found = values_.find(option);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

uint64_t Arguments::number(std::string_view option, uint64_t otherwise) const {
  uint64_t number = otherwise;
  if (has(option) && !llvm::to_integer(value(option), number, 10))
    throw InputError("--" + std::string(option) + ": '" + value(option) + "' is not a whole number");
  return number;
}

double Arguments::seconds(std::string_view option, double otherwise) const {
  double seconds = otherwise;
  if (has(option) && !(llvm::to_float(value(option), seconds) && seconds > 0 && std::isfinite(seconds)))
    throw InputError("--" + std::string(option) + ": '" + value(option) +
                     "' is not a number of seconds above 0");
  return seconds;
}

unsigned Arguments::jobs() const {
  uint64_t jobs = has("jobs") ? number("jobs", 0) : availableCores();
  if (jobs == 0 || jobs > mostJobs)
    throw InputError("-j must be from 1 to " + std::to_string(mostJobs));
  return jobs;
}

Compiler Arguments::compiler() const {
  Compiler compiler(value("llc"));
  if (has("release")) {
    compiler.assumeRelease(std::min<uint64_t>(number("release", 0), UINT_MAX));
  } else if (compiler.isLinked() && llvm::sys::fs::is_regular_file(value("asm"))) {
    if (std::optional<unsigned> release = laterReleaseOfCode(readFile(value("asm"))))
      compiler.assumeRelease(*release);
  }
  compiler.setTimeLimit(seconds("compile-timeout", Compiler::defaultSeconds));
  return compiler;
}

std::optional<InputFile> Arguments::givenCode() const {
  if (!has("asm"))
    return std::nullopt;
  return InputFile{value("asm"), readFile(value("asm"))};
}

CheckOptions Arguments::checkOptions() const {
  CheckOptions options;
  options.prove = !has("no-prove");
  options.seconds = seconds("timeout", options.seconds);
  options.inputs = number("inputs", options.inputs);
  options.seed = number("seed", options.seed);
  options.knowledge = readKnowledge(*this);
  options.audit = has("audit");
  options.smtFolder = value("dump-smt");
  if (!options.smtFolder.empty())
    makeFolder(options.smtFolder);
  // A proof from the cache asks the solver nothing, and so would dump and audit nothing.
  else if (!has("no-cache") && !options.audit)
    options.cacheFolder = defaultCacheFolder();
  return options;
}

void note(std::string_view text) { llvm::errs() << "wavecheck: " + printable(text) + "\n"; }

} // namespace wavecheck
