#include "codegen/spelling/tokens.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || StringRef("-+$._\\").contains(c); }

StringRef afterBlanks(StringRef rest) {
  while (true) {
    rest = rest.ltrim();
    if (rest.starts_with(';'))
      rest = rest.substr(rest.find('\n'));
    else if (rest.starts_with("/*"))
      rest = rest.drop_front(2).split("*/").second;
    else
      return rest;
  }
}

size_t lengthOfToken(StringRef rest) {
  size_t length = StringRef("%@!#$^").contains(rest[0]) ? 1 : 0;
  if (rest.substr(length).starts_with('"'))
    length = std::min(rest.find('"', length + 1), rest.size() - 1) + 1;
  else
    length += rest.substr(length).take_while(isWordCharacter).size();
  if (length == 0)
    return 1;
  return length + rest.substr(length).starts_with(':');
}

/// 1 for a bracket that opens, and -1 for one that closes.
int nestingOf(StringRef token) {
  if (token.size() != 1)
    return 0;
  return StringRef("([{<").contains(token[0]) ? 1 : StringRef(")]}>").contains(token[0]) ? -1 : 0;
}

bool startsEntity(const Tokens& tokens, size_t index) {
  StringRef token = tokens[index];
  if (tokens[index + 1] == "=" && !token.empty() && StringRef("%@!$^").contains(token[0]))
    return true;
  return llvm::is_contained({"define", "declare", "attributes", "module", "source_filename"}, token) ||
         (token == "target" && tokens[index + 1] != "(");
}

} // namespace

Tokens::Tokens(StringRef text) : original_(text) {
  for (StringRef rest = afterBlanks(text); !rest.empty();) {
    size_t start = text.size() - rest.size();
    size_t length = lengthOfToken(rest);
    tokens_.push_back({start, start + length, rest.take_front(length)});
    rest = afterBlanks(rest.drop_front(length));
  }
}

size_t Tokens::closing(size_t open) const {
  int depth = 0;
  for (size_t index = open; index < size(); ++index)
    if (depth += nestingOf((*this)[index]); depth <= 0)
      return index;
  return size() - 1;
}

size_t Tokens::enclosing(size_t index) const {
  for (int depth = 0; index-- > 0;)
    if (depth += nestingOf((*this)[index]); depth > 0)
      return index;
  return size();
}

size_t Tokens::afterArguments(size_t index) const {
  return ((*this)[index + 1] == "(" ? closing(index + 1) : index) + 1;
}

size_t Tokens::at(unsigned line, unsigned column) const {
  StringRef rest = original_;
  for (; line > 1; --line)
    rest = rest.split('\n').second;
  size_t offset = original_.size() - rest.size() + column;
  return llvm::partition_point(tokens_, [&](const Token& token) { return token.end <= offset; }) -
         tokens_.begin();
}

void Tokens::replace(size_t index, const llvm::Twine& text) {
  tokens_.at(index).text = llvm::StringSaver(memory_).save(text);
}

void Tokens::erase(size_t first, size_t end) {
  for (size_t index = first; index < std::min(end, size()); ++index)
    tokens_[index].text = "";
}

std::string Tokens::text() const {
  std::string text;
  size_t done = 0;
  for (const Token& token : tokens_) {
    StringRef blanks = original_.slice(done, token.start);
    text += token.text.empty() && blanks == " " ? "" : blanks;
    text += token.text;
    // A string may span lines.
    if (token.text.data() != original_.data() + token.start)
      text.append(original_.slice(token.start, token.end).count('\n'), '\n');
    done = token.end;
  }
  return text + original_.substr(done).str();
}

std::vector<Entity> entitiesOf(const Tokens& tokens) {
  std::vector<Entity> entities;
  int depth = 0;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (entities.empty() || (depth == 0 && startsEntity(tokens, index)))
      entities.push_back({index});
    entities.back().end = index + 1;
    depth = std::max(0, depth + nestingOf(tokens[index]));
  }
  return entities;
}

void dropIfEmptied(Tokens& tokens, const Entity& entity) {
  size_t first = entity.first + 4;
  size_t index = first;
  while (index < entity.end && tokens[index].empty())
    ++index;
  if (tokens[entity.first] == "attributes" && index > first && tokens[index] == "}")
    tokens.erase(entity.first, index + 1);
}

} // namespace wavecheck
