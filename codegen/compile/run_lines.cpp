#include "codegen/compile/run_lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <map>

namespace wavecheck {
namespace {

/// Flags that make llc write a file, and have no effect on the code.
constexpr std::string_view outputFlags[] = {"o",
                                            "info-output-file",
                                            "ir-dump-directory",
                                            "pass-remarks-output",
                                            "save-stats",
                                            "split-dwarf-output",
                                            "stack-usage-file",
                                            "time-trace",
                                            "time-trace-file",
                                            "dot-cfg-dir",
                                            "S",
                                            "disable-output",
                                            "thin-link-bitcode-file",
                                            "thinlto-bc",
                                            "amdgpu-module-splitting-print-module-dotcfg",
                                            "amdgpu-module-splitting-print-partition-summaries"};
/// Flags that make llc load or start other code, which a file that is only being checked must not choose.
constexpr std::string_view programFlags[] = {
    "load",          "load-pass-plugin",        "exec-on-ir-change",
    "print-changed", "print-changed-diff-path", "print-changed-dot-path"};
/// Parts of the names of opt's passes and flags that write files or start a viewer.
constexpr std::string_view outsideEffects[] = {"dot-", "-dot", "view-", "gcov", "dump-", "-write-"};

struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Token {
  std::string text;
  bool isOperator = false;
};

/// One program of a shell line.
struct Command {
  std::vector<std::string> words;
  std::string input;   ///< What `<` names.
  std::string output;  ///< What `>` names.
  std::string pipedBy; ///< The program before `|`.
};

bool isOperatorCharacter(char c) { return llvm::StringRef("|&;<>").contains(c); }

std::string takeWord(llvm::StringRef& rest) {
  std::string word;
  char quote = 0;
  for (; !rest.empty() && (quote || !(llvm::isSpace(rest[0]) || isOperatorCharacter(rest[0])));
       rest = rest.drop_front()) {
    char c = rest[0];
    if (c == '\\' && quote != '\'' && rest.size() > 1) {
      rest = rest.drop_front();
      word += rest[0];
    } else if (quote ? c == quote : c == '\'' || c == '"') {
      quote = quote ? '\0' : c;
    } else {
      word += c;
    }
  }
  if (quote)
    throw Unusable("a quotation is not closed");
  return word;
}

std::vector<Token> tokenize(llvm::StringRef rest) {
  std::vector<Token> tokens;
  while (!(rest = rest.ltrim()).empty()) {
    const size_t digits = rest.starts_with("1>") || rest.starts_with("2>") ? 1 : 0;
    llvm::StringRef symbol =
        rest.take_front(digits + rest.drop_front(digits).take_while(isOperatorCharacter).size());
    rest = rest.drop_front(symbol.size());
    tokens.push_back(symbol.empty() ? Token{takeWord(rest)} : Token{symbol.str(), true});
  }
  return tokens;
}

std::vector<Command> splitCommands(const std::vector<Token>& tokens) {
  std::vector<Command> commands(1);
  for (size_t at = 0; at < tokens.size(); ++at) {
    llvm::StringRef text = tokens[at].text;
    if (!tokens[at].isOperator) {
      commands.back().words.push_back(text.str());
    } else if (text.contains('<') || text.contains('>')) {
      if (++at == tokens.size())
        throw Unusable("a redirection names no file");
      if (text == "<")
        commands.back().input = tokens[at].text;
      if (text == ">" || text == "1>")
        commands.back().output = tokens[at].text;
    } else {
      bool piped = (text == "|" || text == "|&") && !commands.back().words.empty();
      commands.push_back({.pipedBy = piped ? commands.back().words[0] : ""});
    }
  }
  return commands;
}

bool names(llvm::StringRef word, llvm::StringRef program) {
  llvm::StringRef name = llvm::sys::path::filename(word);
  return name.consume_front(program) &&
         (name.empty() || (name.consume_front("-") && llvm::all_of(name, llvm::isDigit)));
}

/// `llc`, `opt`, or nothing if the command runs neither.
std::string programOf(const Command& command) {
  for (const std::string& word : command.words)
    for (const char* program : {"llc", "opt"})
      if (names(word, program))
        return program;
  return {};
}

/// The files that hold the test, each with the runs of opt that it has been through. A pipe is called "".
using Files = std::map<std::string, std::vector<LlcFlags>>;

void refuseUnsafeFlags(const RunLine& run) {
  for (const LlcFlags::Flag& flag : run.flags.all()) {
    const std::string word = flag.word();
    if (llvm::is_contained(programFlags, flag.name))
      throw Unusable("-" + flag.name + " would run other code");
    if (llvm::StringRef(word).contains('%'))
      throw Unusable(word + " needs a lit substitution");
    const auto isInWord = [&](std::string_view part) { return llvm::StringRef(word).contains(part); };
    if (run.isOpt && flag.name != "mattr" && llvm::any_of(outsideEffects, isInWord))
      throw Unusable(word + " may write a file or run other code");
  }
}

/// Reads one run of llc or opt, and notes what it writes.
RunLine readCommand(unsigned line, const Command& command, Files& files) {
  const std::string program = programOf(command);
  if (command.words[0] == "not")
    throw Unusable("it expects " + program + " to fail");
  if (!names(command.words[0], program))
    throw Unusable("it runs " + program + " through " + command.words[0]);

  RunLine run{.line = line, .isOpt = program == "opt"};
  std::string input = command.input;
  for (auto rest = std::span(command.words).subspan(1); !rest.empty();) {
    bool isFlag = rest[0].size() > 1 && rest[0][0] == '-';
    if (!isFlag && rest[0] != "-")
      input = rest[0];
    rest = rest.subspan(isFlag ? run.flags.read(rest) : 1);
  }
  const auto source = files.find(input);
  if (source == files.end())
    throw Unusable(!input.empty()            ? program + " reads " + input + ", not this file"
                   : command.pipedBy.empty() ? program + " is given no input"
                                             : program + " reads the output of " + command.pipedBy);
  run.earlier = source->second;
  const std::string output = run.flags.value("o", "-") == "-" ? command.output : run.flags.value("o");

  for (std::string_view name : outputFlags)
    run.flags.erase(name);
  refuseUnsafeFlags(run);
  files.erase("");
  files.erase(output);
  if (run.isOpt) {
    files[output] = run.earlier;
    files[output].push_back(run.flags);
  }
  return run;
}

void readRunLine(unsigned line, llvm::StringRef text, Files& files, std::vector<RunLine>& lines) {
  size_t before = lines.size();
  try {
    for (const Command& command : splitCommands(tokenize(text))) {
      if (!names(command.pipedBy, "opt"))
        files.erase("");
      if (!programOf(command).empty())
        lines.push_back(readCommand(line, command, files));
      else if (command.output != "%s")
        files.erase(command.output);
    }
    if (lines.size() == before)
      throw Unusable("it runs neither llc nor opt");
  } catch (const std::runtime_error& error) {
    lines.push_back({.line = line, .problem = error.what()});
  }
}

/// What follows `RUN:`, unless that ends a longer word such as `XRUN:` or `NO-RUN:`.
std::optional<llvm::StringRef> commandIn(llvm::StringRef line) {
  size_t at = line.find("RUN:");
  if (at == llvm::StringRef::npos ||
      (at > 0 && (llvm::isAlnum(line[at - 1]) || line[at - 1] == '-' || line[at - 1] == '_')))
    return std::nullopt;
  return line.drop_front(at + 4).trim();
}

} // namespace

std::vector<RunLine> readRunLines(std::string_view text) {
  std::vector<RunLine> lines;
  Files files{{"%s", {}}};
  std::string pending;
  unsigned number = 0;
  unsigned first = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    std::optional<llvm::StringRef> command = commandIn(line);
    if (!command)
      continue;
    first = pending.empty() ? number : first;
    bool continues = command->consume_back("\\");
    pending += command->str() + " ";
    if (!continues)
      readRunLine(first, std::exchange(pending, ""), files, lines);
  }
  if (!pending.empty())
    lines.push_back({.line = first, .problem = "it ends in a backslash, and no RUN line follows"});
  return lines;
}

} // namespace wavecheck
