#include "superopt/code/text.h"

#include "semantics/isa/wave.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

std::optional<Register> registerNamed(llvm::StringRef word) {
  if (word == "vcc" || word == "vcc_lo")
    return Register{RegisterFile::Vcc, 0, word == "vcc" ? 2U : 1U};
  Register reg{word.starts_with("v") ? RegisterFile::Vgpr : RegisterFile::Sgpr};
  if (!word.consume_front("v") && !word.consume_front("s"))
    return std::nullopt;
  bool range = word.consume_front("[");
  unsigned last = 0;
  if (word.consumeInteger(10, reg.index) ||
      (range && (!word.consume_front(":") || word.consumeInteger(10, last))))
    return std::nullopt;
  reg.count = range ? last - reg.index + 1 : 1;
  return word == (range ? "]" : "") ? std::optional(reg) : std::nullopt;
}

/// Up to the first comma or space outside brackets.
llvm::StringRef firstOperand(llvm::StringRef text) {
  int depth = 0;
  for (size_t end = 0; end < text.size(); ++end) {
    depth += int(text[end] == '[' || text[end] == '(') - int(text[end] == ']' || text[end] == ')');
    if (depth == 0 && (text[end] == ',' || llvm::isSpace(text[end])))
      return text.take_front(end);
  }
  return text;
}

} // namespace

std::string renameRegisters(std::string_view text, llvm::function_ref<Register(Register)> rename) {
  std::string renamed;
  for (llvm::StringRef rest = text; !rest.empty();) {
    llvm::StringRef word = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if ((word == "v" || word == "s") && rest.drop_front().starts_with("["))
      word = rest.take_front(rest.find(']') + 1);
    if (word.empty())
      word = rest.take_front();
    std::optional<Register> reg = registerNamed(word);
    renamed += reg ? registerName(rename(*reg)) : word.str();
    rest = rest.drop_front(word.size());
  }
  return renamed;
}

InstructionText::InstructionText(std::string_view text) : mnemonic(firstOperand(text)) {
  llvm::StringRef rest = text.substr(mnemonic.size());
  for (bool more = !rest.empty(); more; more = rest.consume_front(",")) {
    rest = rest.ltrim();
    rest = rest.drop_front(operands.emplace_back(firstOperand(rest)).size()).ltrim();
  }
  modifiers = rest.empty() ? "" : " " + rest.str();
}

std::string InstructionText::joined() const {
  return mnemonic + " " + llvm::join(operands, ", ") + modifiers;
}

} // namespace wavecheck::superopt
