#include "codegen/compile/llc_flags.h"

#include "codegen/target/llvm_setup.h"
#include "codegen/target/subarchitecture.h"
#include "process/descriptor.h"
#include "support/llvm_options.h"
#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>

namespace wavecheck {
namespace {

constexpr std::string_view mainFlagsWithValue[] = {"I",
                                                   "M",
                                                   "O",
                                                   "binutils-version",
                                                   "load",
                                                   "load-pass-plugin",
                                                   "mtriple",
                                                   "o",
                                                   "output-asm-variant",
                                                   "p",
                                                   "pass-remarks-filter",
                                                   "pass-remarks-format",
                                                   "pass-remarks-hotness-threshold",
                                                   "pass-remarks-output",
                                                   "passes",
                                                   "pgo-kind",
                                                   "regalloc-npm",
                                                   "run-pass",
                                                   "split-dwarf-file",
                                                   "split-dwarf-output",
                                                   "time-compilations",
                                                   "time-trace-file",
                                                   "time-trace-granularity",
                                                   "x"};

constexpr std::string_view mainSwitches[] = {"asm-verbose",
                                             "compile-twice",
                                             "debug-pass-manager",
                                             "disable-simplify-libcalls",
                                             "disable-verify",
                                             "discard-value-names",
                                             "dwarf-directory",
                                             "enable-new-pm",
                                             "pass-remarks-with-hotness",
                                             "preserve-as-comments",
                                             "save-stats",
                                             "show-mc-encoding",
                                             "time-trace",
                                             "verify-each"};

llvm::cl::Option* findLlvmOption(llvm::StringRef name) {
  initializeLlvm();
  return llvm::cl::getRegisteredOptions().lookup(name);
}

bool needsValue(std::string_view name) {
  if (belongsToLlcMain(name))
    return llvm::is_contained(mainFlagsWithValue, name);
  const llvm::cl::Option* option = findLlvmOption(name);
  return option && option->getValueExpectedFlag() == llvm::cl::ValueRequired;
}

/// Nothing here knows whether another release's flag takes a value. A word that is neither a flag nor a file
/// can only be one.
bool looksLikeValue(const std::string& word) {
  llvm::StringRef text = word;
  return !text.starts_with('-') && !text.ends_with(".ll") && !text.ends_with(".bc") &&
         !text.starts_with('%') && !llvm::sys::fs::exists(word);
}

LlcFlags::Flag splitFlag(llvm::StringRef word) {
  word = word.drop_front(word.starts_with("--") ? 2 : 1);
  if (word.size() > 1 && word[0] == 'O' && word[1] != '=')
    return {"O", word.drop_front().str()};
  auto [name, value] = word.split('=');
  return {name.str(), word.contains('=') ? std::optional(value.str()) : std::nullopt};
}

/// clang's `gfx942:sramecc+:xnack-` is a processor and features to llc.
void addTargetId(LlcFlags& flags, llvm::StringRef id) {
  auto [processor, settings] = id.split(':');
  flags.add({"mcpu", processor.str()});
  for (llvm::StringRef setting : llvm::split(settings, ':')) {
    if (!setting.ends_with('+') && !setting.ends_with('-'))
      throw FlagError("-mcpu=" + id.str() + ": each setting must end in + or -, as in gfx942:xnack-");
    flags.add({"mattr", setting.back() + setting.drop_back().str()});
  }
}

/// The processor that the last -mcpu among these words names, or nothing.
std::string processorAmong(std::span<const std::string> words) {
  std::string processor;
  for (size_t at = 0; at < words.size(); ++at)
    if (LlcFlags::Flag flag = words[at].starts_with('-') ? splitFlag(words[at]) : LlcFlags::Flag();
        flag.name == "mcpu")
      processor = flag.value.value_or(at + 1 < words.size() ? words[at + 1] : "");
  return processor.substr(0, processor.find(':'));
}

/// `amdgpu11.00` is `amdgcn` and -mcpu=gfx1100, which every release takes. A processor that is named stands.
void addTriple(LlcFlags& flags, const LlcFlags::Flag& flag, std::span<const std::string> laterWords) {
  std::string triple = flag.value.value_or("");
  flags.add({flag.name, withoutSubarchitecture(triple)});
  std::string named = processorAmong(laterWords);
  if (named.empty())
    named = flags.value("mcpu");
  if (!tripleAllows(triple, named))
    throw FlagError(flag.word() + " is not for -mcpu=" + named);
  if (std::string implied = processorOfTriple(triple); named.empty() && !implied.empty())
    flags.add({"mcpu", implied});
}

/// Cuts `wavecheck: for the --x option: cause` down to the cause.
std::string causeOf(llvm::StringRef complaint) {
  llvm::StringRef line = complaint.split('\n').first;
  return (line.contains("option: ") ? line.split("option: ").second : line).str();
}

void setLlvmOption(const LlcFlags::Flag& flag, unsigned position) {
  llvm::cl::Option* option = findLlvmOption(flag.name);
  if (!option)
    throw FlagError("unknown flag " + flag.word());
  if (flag.value && option->getValueExpectedFlag() == llvm::cl::ValueDisallowed)
    throw FlagError("-" + flag.name + " takes no value");
  std::string text = flag.value.value_or("");
  llvm::SmallVector<llvm::StringRef> values = {text};
  if (option->getMiscFlags() & llvm::cl::CommaSeparated)
    values = llvm::to_vector(llvm::split(text, ','));
  CapturedErrors errors;
  for (llvm::StringRef value : values)
    if (option->addOccurrence(position, flag.name, value))
      throw FlagError(flag.word() + ": " + causeOf(errors.text()));
}

} // namespace

std::string LlcFlags::Flag::word() const {
  return "-" + name + (!value ? "" : name == "O" ? *value : "=" + *value);
}

LlcFlags::LlcFlags(const std::vector<std::string>& words) {
  for (std::span<const std::string> rest = words; !rest.empty();)
    rest = rest.subspan(read(rest));
}

size_t LlcFlags::read(std::span<const std::string> words) {
  if (words[0].size() < 2 || words[0][0] != '-')
    throw FlagError("'" + words[0] + "' is not a flag");
  Flag flag = splitFlag(words[0]);
  bool hasNext = words.size() > 1;
  bool takesNext = !flag.value && (isKnownToLinkedLlc(flag.name) ? needsValue(flag.name)
                                                                 : hasNext && looksLikeValue(words[1]));
  if (takesNext && !hasNext)
    throw FlagError(words[0] + " needs a value");
  if (takesNext)
    flag.value = words[1];
  if (flag.name == "O" && !llvm::is_contained({"0", "1", "2", "3"}, *flag.value))
    throw FlagError(flag.word() + ": the optimisation level must be 0, 1, 2 or 3");
  if (flag.name == "mcpu" && flag.value && llvm::StringRef(*flag.value).contains(':'))
    addTargetId(*this, *flag.value);
  else if ((flag.name == "mtriple" || flag.name == "march") && flag.value)
    addTriple(*this, flag, words.subspan(1));
  else
    add(flag);
  return takesNext ? 2 : 1;
}

bool LlcFlags::has(std::string_view name) const {
  return llvm::any_of(flags_, [&](const Flag& flag) { return flag.name == name; });
}

std::string LlcFlags::value(std::string_view name, std::string_view otherwise) const {
  for (const Flag& flag : llvm::reverse(flags_))
    if (flag.name == name)
      return flag.value.value_or("");
  return std::string(otherwise);
}

bool LlcFlags::enabled(std::string_view name) const {
  std::string text = value(name, "0");
  return text != "0" && !llvm::StringRef(text).equals_insensitive("false");
}

void LlcFlags::set(std::string_view name, const std::optional<std::string>& value) {
  Flag flag{std::string(name), value};
  auto first = llvm::find_if(flags_, [&](const Flag& old) { return old.name == name; }) - flags_.begin();
  erase(name);
  flags_.insert(flags_.begin() + first, flag);
}

void LlcFlags::erase(std::string_view name) {
  std::erase_if(flags_, [&](const Flag& flag) { return flag.name == name; });
}

std::string LlcFlags::features() const {
  std::vector<std::string> lists;
  for (const Flag& flag : flags_)
    if (flag.name == "mattr" && flag.value)
      lists.push_back(*flag.value);
  return llvm::join(lists, ",");
}

unsigned LlcFlags::optLevel() const { return value("O", "2")[0] - '0'; }

bool LlcFlags::globalISel() const { return enabled("global-isel") && !enabled("fast-isel"); }

std::vector<std::string> LlcFlags::words() const {
  std::vector<std::string> words;
  words.reserve(flags_.size());
  for (const Flag& flag : flags_)
    words.push_back(flag.word());
  return words;
}

std::string LlcFlags::text() const { return shellCommand(words()); }

bool belongsToLlcMain(std::string_view name) {
  return llvm::is_contained(mainFlagsWithValue, name) || llvm::is_contained(mainSwitches, name);
}

bool isKnownToLinkedLlc(std::string_view name) { return belongsToLlcMain(name) || findLlvmOption(name); }

void setLlvmOptions(const LlcFlags& flags) {
  initializeLlvm();
  resetLlvmOptions();
  unsigned position = 0;
  for (const LlcFlags::Flag& flag : flags.all())
    if (!belongsToLlcMain(flag.name))
      setLlvmOption(flag, ++position);
}

LlcFlags carryOnToCode(LlcFlags& flags) {
  LlcFlags kept;
  LlcFlags removed;
  for (const LlcFlags::Flag& flag : flags.all()) {
    bool stops = flag.name == "stop-after" || flag.name == "stop-before" || flag.word() == "-filetype=null";
    (stops ? removed : kept).add(flag);
  }
  flags = kept;
  return removed;
}

} // namespace wavecheck
