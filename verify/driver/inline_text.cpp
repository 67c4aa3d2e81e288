#include "verify/driver/inline_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::StringRef;
using Lines = std::vector<std::string>;

std::string withoutSpaces(StringRef text) {
  std::string kept = text.str();
  std::erase_if(kept, llvm::isSpace);
  return kept;
}

Lines linesOf(const llvm::InlineAsm& statement) {
  Lines lines;
  for (StringRef line : llvm::split(statement.getAsmString(), '\n'))
    if (line = line.split(';').first.split("//").first.trim(); !line.empty() && !line.starts_with("#"))
      lines.push_back(withoutSpaces(line));
  return lines;
}

/// In `pattern`, each `$0` or `${0:c}` stands for one operand.
bool fills(StringRef text, StringRef pattern) {
  const StringRef fixed = pattern.split('$').first;
  if (!text.consume_front(fixed))
    return false;
  pattern = pattern.drop_front(fixed.size());
  if (!pattern.consume_front("$"))
    return text.empty();
  pattern = pattern.starts_with("{") ? pattern.split('}').second : pattern.drop_while(llvm::isDigit);
  // What follows the operand's end must be the pattern's next character.
  const size_t most = std::min(text.find(','), text.size());
  for (size_t length = most; length > 0; --length)
    if (pattern.empty() || pattern.front() == '$' ||
        text.drop_front(length).starts_with(pattern.take_front()))
      if (fills(text.drop_front(length), pattern))
        return true;
  return false;
}

bool beginsWith(llvm::ArrayRef<Instruction> code, const Lines& statement) {
  return code.size() >= statement.size() && llvm::all_of(llvm::zip(code, statement), [](const auto& pair) {
           const auto& [instruction, line] = pair;
           return instruction.isInline && fills(withoutSpaces(instruction.text), line);
         });
}

} // namespace

bool keepsInlineText(llvm::ArrayRef<const llvm::Function*> source, const MachineFunction& code) {
  const llvm::ArrayRef instructions(code.instructions);
  if (llvm::none_of(instructions, [](const Instruction& instruction) { return instruction.isInline; }))
    return true;
  std::set<Lines> statements;
  for (const llvm::Function* function : source)
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->isInlineAsm())
        statements.insert(linesOf(*llvm::cast<llvm::InlineAsm>(call->getCalledOperand())));
  // For each place, whether all before it is accounted for.
  std::vector<bool> isReached(instructions.size() + 1);
  isReached[0] = true;
  for (size_t index = 0; index < instructions.size(); ++index) {
    if (!isReached[index])
      continue;
    if (!instructions[index].isInline)
      isReached[index + 1] = true;
    else
      for (const Lines& statement : statements)
        if (beginsWith(instructions.drop_front(index), statement))
          isReached[index + statement.size()] = true;
  }
  return isReached.back();
}

} // namespace wavecheck
