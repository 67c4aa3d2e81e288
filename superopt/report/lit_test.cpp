#include "superopt/report/lit_test.h"

#include "superopt/code/text.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

std::vector<std::string> bodyOf(const Measured& measured) {
  const std::vector<std::string> code = instructionsIn(measured);
  return llvm::ArrayRef(code).drop_back().drop_while(
      [](const std::string& text) { return hasTrait(readInstruction(text), {Trait::CounterWait}); });
}

/// Without the `_e32` or `_e64` that llc adds.
std::string stemOf(const std::string& text) {
  const Instruction instruction = readInstruction(text);
  const bool isPlain = instruction.encoding != Encoding::Sdwa && instruction.encoding != Encoding::Dpp;
  return isPlain ? instruction.mnemonic : InstructionText(text).mnemonic;
}

} // namespace

std::string litTestOf(const Example& example) {
  const std::vector<std::string> old = instructionsIn(example.before), code = instructionsIn(example.after);
  const bool needsOperands = std::ranges::equal(
      old, code, [](const std::string& a, const std::string& b) { return a.starts_with(stemOf(b)); });
  // Comments and hints would come between the lines.
  std::string text = "; RUN: llc " + example.flags + " -asm-verbose=0" +
                     (example.hasHints ? " -amdgpu-enable-delay-alu=0" : "") +
                     " < %s | FileCheck %s\n; CHECK-LABEL: {{^}}f:\n";
  // One of the waits on entry is enough to show where the code starts.
  const size_t waits = code.size() - bodyOf(example.after).size() - 1;
  for (const char* check = "; CHECK: ";
       const std::string& instruction : llvm::drop_begin(code, waits - size_t(waits > 0))) {
    InstructionText line(instruction);
    line.mnemonic = stemOf(instruction) + "{{.*}}";
    const bool isNamed = needsOperands && !llvm::is_contained(old, instruction);
    text.append(std::exchange(check, "; CHECK-NEXT: "))
        .append(isNamed ? line.joined() + "{{$}}" : stemOf(instruction))
        .append("\n");
  }
  return text + example.source;
}

std::string diffOf(const Example& example) {
  const std::vector<std::string> old = bodyOf(example.before), fresh = bodyOf(example.after);
  std::string text;
  auto next = old.begin(), added = fresh.begin();
  auto catchUp = [&](auto oldEnd, auto freshEnd) {
    for (; next != oldEnd; ++next)
      text.append("-").append(*next).append("\n");
    for (; added != freshEnd; ++added)
      text.append("+").append(*added).append("\n");
  };
  for (auto line = fresh.begin(); line != fresh.end(); ++line) {
    if (const auto kept = std::find(next, old.end(), *line); kept != old.end()) {
      catchUp(kept, line);
      text.append(" ").append(*next++).append("\n");
      ++added;
    }
  }
  catchUp(old.end(), fresh.end());
  return text;
}

} // namespace wavecheck::superopt
