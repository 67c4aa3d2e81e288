#include "reports/causes/symptom.h"

#include "reports/trial.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

void restoreElements(ShownValue& value) {
  const llvm::StringRef type = llvm::StringRef(value.type).rtrim('>');
  const llvm::StringRef scalar = type.substr(type.rfind(' ') + 1);
  const auto format = llvm::StringSwitch<std::optional<Format>>(scalar)
                          .Case("half", Format::Half)
                          .Case("bfloat", Format::BFloat)
                          .Case("float", Format::Single)
                          .Case("double", Format::Double)
                          .Default(std::nullopt);
  unsigned width = format ? widthOf(*format) : 0;
  if (!value.elements.empty() ||
      (!format && (!scalar.starts_with("i") || scalar.substr(1).getAsInteger(10, width))))
    return;
  std::vector<ShownElement> elements;
  for (llvm::StringRef text : llvm::split(llvm::StringRef(value.hex).trim("<>"), ", ")) {
    llvm::APInt bits;
    const bool isPoison = text == "poison";
    if (!isPoison && (!text.consume_front("0x") || text.getAsInteger(16, bits)))
      return;
    elements.push_back({bits.zextOrTrunc(std::clamp(width, 1U, 1U << 16)), format, isPoison});
  }
  value.elements = std::move(elements);
}

std::vector<std::string> mnemonicsIn(llvm::StringRef message) {
  std::vector<std::string> mnemonics;
  // IR is quoted too, but has no line.
  const auto parts = llvm::to_vector(llvm::split(message, '`'));
  for (size_t index = 1; index + 1 < parts.size(); index += 2)
    if (parts[index + 1].starts_with(" (line "))
      mnemonics.push_back(parts[index].split(' ').first.str());
  return mnemonics;
}

} // namespace

void restoreElements(Counterexample& counterexample) {
  restoreElements(counterexample.expected);
  restoreElements(counterexample.actual);
  for (ShownValue& argument : counterexample.arguments)
    restoreElements(argument);
}

bool isNaN(const ShownElement& element) {
  return element.format &&
         (element.bits.getLimitedValue() & ~signMask(*element.format)) > infinityBits(*element.format);
}

std::optional<WrongElement> firstWrongElement(const Counterexample& counterexample) {
  std::optional<WrongElement> otherNaN;
  size_t index = 0;
  for (const auto& [wanted, got] :
       llvm::zip(counterexample.expected.elements, counterexample.actual.elements)) {
    WrongElement element{index++, wanted, got};
    if (wanted.poison || got.poison || llvm::APInt::isSameValue(wanted.bits, got.bits))
      continue;
    if (!isNaN(wanted) || !isNaN(got))
      return element;
    otherNaN = otherNaN.value_or(element);
  }
  return otherNaN;
}

std::string valueSymptom(const Counterexample& counterexample) {
  const std::optional<WrongElement> wrong = firstWrongElement(counterexample);
  if (!wrong || !wrong->expected.format || (isNaN(wrong->expected) && isNaN(wrong->actual)))
    return "wrong result";
  if (isNaN(wrong->expected) || isNaN(wrong->actual))
    return isNaN(wrong->expected) ? "lost NaN" : "wrong NaN";
  const uint64_t wanted = wrong->expected.bits.getLimitedValue();
  const uint64_t got = wrong->actual.bits.getLimitedValue();
  if ((wanted | got) == signMask(*wrong->expected.format))
    return "wrong sign of zero";
  return std::max(wanted, got) - std::min(wanted, got) == 1 ? "wrong rounding" : "wrong result";
}

std::string symptomKind(const Result& result) {
  if (!result.counterexample)
    return result.verdict == Verdict::Crash ? "crash" : "rule";
  const llvm::StringRef name = result.counterexample->expected.name;
  const llvm::StringRef reason = result.reason;
  if (name.contains(" of unknown call "))
    return "call";
  if (name == "end of the program" || reason.ends_with("never ends"))
    return "hang";
  if (name == "behaviour")
    return "undefined";
  if (name == "barrier operations")
    return "barrier";
  if (reason.ends_with(" is not preserved"))
    return "preserved";
  if (reason.starts_with("a store "))
    return "store";
  if (!name.starts_with("result") && reason != "wrong value stored")
    return "access";
  const std::string symptom = valueSymptom(*result.counterexample);
  return symptom.ends_with("NaN") ? "nan" : symptom.ends_with("zero") ? "zero-sign" : "value";
}

std::string gistOf(const std::string& message) {
  std::string gist = crashSignature(message);
  // What selection lacks is the atomics of an address space, whatever they compute.
  if (llvm::StringRef(gist).contains(" = Atomic"))
    return "cannot-select-atomic";
  for (const char* varying : {"^LLVM ERROR: ", " in [A-Z].*", ": [a-z0-9,]+ =", "[0-9]+"})
    for (const llvm::Regex regex(varying); regex.match(gist);)
      gist = regex.sub("", gist);
  llvm::SmallVector<llvm::StringRef> words;
  std::ranges::replace_if(gist, [](char c) { return !llvm::isAlpha(c) && c != '_'; }, ' ');
  llvm::SplitString(gist, words);
  constexpr size_t mostWords = 12;
  return llvm::StringRef(llvm::join(llvm::ArrayRef(words).take_front(mostWords), "-")).lower();
}

std::vector<std::string> citedMnemonics(const Result& result) {
  return mnemonicsIn(result.verdict == Verdict::Miscompile && !result.counterexample ? result.reason : "");
}

std::vector<std::string> mnemonicsOnTheWay(const Result& result) {
  return mnemonicsIn(llvm::StringRef(result.reason).split(", by way of ").second);
}

std::string accessNotAwaited(const Result& result) {
  const std::vector<std::string> cited = citedMnemonics(result);
  return result.method != "memory-model" || cited.empty() ? "" : cited[0].substr(0, cited[0].find('_'));
}

} // namespace wavecheck
