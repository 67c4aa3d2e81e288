#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>

namespace wavecheck {

struct Instruction;

/// A cursor over one line of assembly. Every failure is an InputError that holds only the cause.
class AssemblyScanner {
public:
  explicit AssemblyScanner(llvm::StringRef text) : rest_(text) {}

  static bool startsName(char c) { return llvm::isAlpha(c) || c == '_' || c == '.' || c == '$'; }

  /// What is left, with any spaces before it.
  llvm::StringRef rest() const { return rest_; }
  void skip(size_t characters) { rest_ = rest_.drop_front(characters); }

  /// The next character that is not a space, or 0 at the end.
  char peek() {
    while (!rest_.empty() && llvm::isSpace(rest_.front()))
      skip(1);
    return rest_.empty() ? '\0' : rest_.front();
  }
  bool atEnd() { return peek() == '\0'; }
  bool atName() { return startsName(peek()) || peek() == '"'; }
  bool take(llvm::StringRef token) { return !atEnd() && rest_.consume_front(token); }
  /// Like take(), but only with no space before the token.
  bool takeAdjacent(llvm::StringRef token) { return rest_.consume_front(token); }
  void expect(llvm::StringRef token);
  void expectEnd();
  /// The assembler lets a string run on into the next line. This reads nothing.
  void expectClosedQuotes() const;

  /// A run of the characters of names and numbers, which may be empty.
  llvm::StringRef word();
  /// A symbol's name, bare or quoted.
  std::string name();
  /// A quoted string, with its escapes decoded.
  std::string quoted();
  /// Everything up to a space or a comma outside brackets.
  llvm::StringRef balanced();

  [[noreturn]] void failExpecting(llvm::StringRef what);

private:
  char escaped();

  llvm::StringRef rest_;
};

/// What the names in an expression stand for.
struct ExpressionScope {
  llvm::function_ref<std::optional<int64_t>(llvm::StringRef)> valueOf;
  /// For `extrasgprs` and `totalnumvgprs`. With none, they count as on GFX8.
  llvm::StringRef processor;
};

/// Reads an expression with the assembler's precedence. It has no value if one of its symbols has none.
std::optional<int64_t> readExpression(AssemblyScanner& scanner, const ExpressionScope& scope);
/// Reads a number, a name or a parenthesised expression, with any signs before it.
std::optional<int64_t> readPrimaryExpression(AssemblyScanner& scanner, const ExpressionScope& scope);

/// Reads a line that has no label and no comment.
Instruction readInstruction(llvm::StringRef text, const ExpressionScope& scope);

/// Removes comments from line after line, and remembers a `/*` that is still open.
class CommentStripper {
public:
  /// The result lasts until the next call.
  llvm::StringRef strip(llvm::StringRef line);
  bool insideComment() const { return inside_; }

private:
  std::string buffer_;
  bool inside_ = false;
};

} // namespace wavecheck
