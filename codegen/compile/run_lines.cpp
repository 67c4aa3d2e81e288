#include "codegen/compile/run_lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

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
                                            "dot-cfg-dir"};
/// Flags that make llc load or start other code, which a file that is only being checked must not choose.
constexpr std::string_view programFlags[] = {
    "load",          "load-pass-plugin",        "exec-on-ir-change",
    "print-changed", "print-changed-diff-path", "print-changed-dot-path"};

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
    if (rest.starts_with("1>") || rest.starts_with("2>"))
      rest = rest.drop_front();
    llvm::StringRef symbol = rest.take_while(isOperatorCharacter);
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
    } else {
      bool piped = (text == "|" || text == "|&") && !commands.back().words.empty();
      commands.push_back({.pipedBy = piped ? commands.back().words[0] : ""});
    }
  }
  return commands;
}

bool isLlc(llvm::StringRef word) {
  llvm::StringRef name = llvm::sys::path::filename(word);
  return name.consume_front("llc") &&
         (name.empty() || (name.consume_front("-") && llvm::all_of(name, llvm::isDigit)));
}

LlcFlags flagsOf(const Command& command) {
  if (command.words[0] == "not")
    throw Unusable("it expects llc to fail");
  if (!isLlc(command.words[0]))
    throw Unusable("it runs llc through " + command.words[0]);

  LlcFlags flags;
  std::string input = command.input;
  for (auto rest = std::span(command.words).subspan(1); !rest.empty();) {
    bool isFlag = rest[0].size() > 1 && rest[0][0] == '-';
    if (!isFlag && rest[0] != "-")
      input = rest[0];
    rest = rest.subspan(isFlag ? flags.read(rest) : 1);
  }
  if (input != "%s")
    throw Unusable(!input.empty()            ? "llc reads " + input + ", not this file"
                   : command.pipedBy.empty() ? "llc is given no input"
                                             : "llc reads the output of " + command.pipedBy);

  for (std::string_view name : outputFlags)
    flags.erase(name);
  for (const LlcFlags::Flag& flag : flags.all()) {
    if (llvm::is_contained(programFlags, flag.name))
      throw Unusable("-" + flag.name + " would run other code");
    if (llvm::StringRef(flag.word()).contains('%'))
      throw Unusable(flag.word() + " needs a lit substitution");
  }
  return flags;
}

void readRunLine(unsigned line, llvm::StringRef text, std::vector<RunLine>& lines) {
  size_t before = lines.size();
  try {
    for (const Command& command : splitCommands(tokenize(text)))
      if (llvm::any_of(command.words, isLlc))
        lines.push_back({line, flagsOf(command)});
    if (lines.size() == before)
      throw Unusable("it does not run llc");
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
      readRunLine(first, std::exchange(pending, ""), lines);
  }
  if (!pending.empty())
    lines.push_back({.line = first, .problem = "it ends in a backslash, and no RUN line follows"});
  return lines;
}

} // namespace wavecheck
