#include "codegen/spelling/for_release.h"

#include "codegen/spelling/newer_ir.h"
#include "codegen/spelling/tokens.h"
#include "codegen/target/release.h"
#include "codegen/target/release_marks.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// The value of the string attribute at a token, without its quotes.
StringRef valueAt(const Tokens& tokens, size_t key) { return tokens[key + 2].trim('"'); }

bool isAttribute(const Tokens& tokens, size_t index, StringRef name) {
  return tokens[index + 1] == "=" && tokens[index].starts_with('"') && tokens[index].trim('"') == name;
}

/// `preserve-sign,ieee` is `preservesign|ieee`.
std::string newerDenormalModes(StringRef modes) {
  auto renamed = [](StringRef mode) {
    for (const Renaming& each : renamedDenormalModes)
      if (mode == StringRef(each.former))
        return std::string(each.newer);
    return mode.empty() ? "ieee" : mode.str();
  };
  auto [output, input] = modes.split(',');
  return renamed(output) + (input.empty() || input == output ? "" : "|" + renamed(input));
}

/// Joins the two strings of one function or group into one attribute.
void joinDenormalModes(Tokens& tokens, const Entity& entity) {
  std::optional<size_t> place;
  std::string others;
  std::string single;
  for (size_t index = entity.first; index < entity.end; ++index) {
    bool isSingle = isAttribute(tokens, index, "denormal-fp-math-f32");
    if (!isSingle && !isAttribute(tokens, index, "denormal-fp-math"))
      continue;
    (isSingle ? single : others) = newerDenormalModes(valueAt(tokens, index));
    tokens.erase(index, index + 3);
    place = place.value_or(index);
  }
  if (!place)
    return;
  std::string modes = others;
  if (!single.empty() && single != others)
    modes = (others.empty() || others == "ieee" ? "" : others + ", ") + "float: " + single;
  tokens.replace(*place, "denormal_fpenv(" + modes + ")");
}

/// Rewrites `splat (i16 1)` as `<i16 1, i16 1>`. `count` is that of the last vector type before it.
void spellOutSplat(Tokens& tokens, size_t splat, size_t count) {
  size_t end = tokens.afterArguments(splat);
  std::string element;
  for (size_t index = splat + 2; index + 1 < end; ++index)
    element += (element.empty() ? "" : " ") + tokens[index].str();
  tokens.erase(splat, end);
  tokens.replace(splat, "<" + llvm::join(std::vector(count, element), ", ") + ">");
}

/// Turns the metadata at a token back into a flag of the conversion before it.
void restoreConversionFlag(Tokens& tokens, size_t attachment, size_t cast) {
  tokens.replace(cast, tokens[cast] + " " + tokens[attachment].split('.').second);
  tokens.erase(attachment - 1, tokens[attachment + 1] == "!" ? attachment + 4 : attachment + 2);
}

void spellForNewer(Tokens& tokens, unsigned release) {
  std::vector<Entity> entities = entitiesOf(tokens);
  for (const Entity& entity : entities)
    joinDenormalModes(tokens, entity);
  std::optional<size_t> cast;
  for (size_t index = 0; index < tokens.size(); ++index) {
    StringRef token = tokens[index];
    if (token == "sitofp" || token == "uitofp")
      cast = index;
    else if (isAttribute(tokens, index, "uniform-work-group-size") && valueAt(tokens, index) == "false")
      tokens.erase(index, index + 3);
    if (!token.consume_front("!"))
      continue;
    if (cast && (token == nszMetadata || token == ninfMetadata))
      restoreConversionFlag(tokens, index, *cast);
    else if (token == StringRef(atomicDenormalMetadata.former) &&
             hasChange(release, Change::AtomicDenormalMetadata))
      tokens.replace(index, "!" + StringRef(atomicDenormalMetadata.newer));
  }
  for (const Entity& entity : entities)
    dropIfEmptied(tokens, entity);
}

void spellOutSplats(Tokens& tokens) {
  size_t count = 0;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index] == "<" && tokens[index + 2] == "x")
      llvm::to_integer(tokens[index + 1], count);
    else if (tokens[index] == "splat")
      spellOutSplat(tokens, index, count);
  }
}

} // namespace

std::string spellForRelease(std::string_view text, unsigned release) {
  bool isNewer = hasChange(release, Change::NewerSyntax);
  std::string plain = isNewer ? std::string(text) : translateIr(text, release).text;
  if (!isNewer && hasChange(release, Change::SplatConstants))
    return plain;
  Tokens tokens(plain);
  isNewer ? spellForNewer(tokens, release) : spellOutSplats(tokens);
  return tokens.text();
}

} // namespace wavecheck
