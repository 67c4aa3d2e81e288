#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/StringSaver.h>

#include <string>
#include <vector>

namespace wavecheck {

/// The text of IR as tokens that can be replaced. What lies between them is kept, so no line changes its
/// number. It refers to the text, and knows nothing of any release's keywords.
class Tokens {
public:
  explicit Tokens(llvm::StringRef text);

  size_t size() const { return tokens_.size(); }
  /// A name keeps its sigil, a string its quotes, and a label or a field its colon. Empty if the token has
  /// been erased, or is past either end.
  llvm::StringRef operator[](size_t index) const { return index < size() ? tokens_[index].text : ""; }

  /// The bracket that closes the one at `open`, or the last token.
  size_t closing(size_t open) const;
  /// The bracket that is open at a token, or size().
  size_t enclosing(size_t index) const;
  /// Just past a token and the parentheses that follow it, if any do.
  size_t afterArguments(size_t index) const;
  /// The token at a place in the original text, or else the next. Lines count from 1, and columns from 0.
  size_t at(unsigned line, unsigned column) const;

  void replace(size_t index, const llvm::Twine& text);
  void erase(size_t first, size_t end);
  std::string text() const;

private:
  struct Token {
    size_t start;
    size_t end;
    llvm::StringRef text;
  };

  llvm::StringRef original_;
  std::vector<Token> tokens_;
  llvm::BumpPtrAllocator memory_;
};

/// Tokens from `first` up to `end` that define or declare one thing at the top level of a module.
struct Entity {
  size_t first = 0;
  size_t end = 0;
};

std::vector<Entity> entitiesOf(const Tokens& tokens);

/// Erases an attribute group that has lost all its attributes. LLVM refuses an empty group, but not the use
/// of one that is missing.
void dropIfEmptied(Tokens& tokens, const Entity& entity);

} // namespace wavecheck
