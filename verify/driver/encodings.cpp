#include "verify/driver/encodings.h"

#include "codegen/read/kernel_descriptor.h"
#include "codegen/target/instruction_encoder.h"
#include "semantics/isa/caveats.h"
#include "semantics/isa/opcode.h"
#include "verify/static/fault.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <set>

namespace wavecheck {
namespace {

std::string cite(const Instruction& instruction) { return cite(placeOf(instruction)); }

const InstructionEncoder& encoderFor(const Target& target) {
  static std::map<std::pair<std::string, decltype(target.features)>, InstructionEncoder> encoders;
  return encoders.try_emplace({target.processor, target.features}, target).first->second;
}

/// The instructions' lines, and the constants that they name in front of them on lines of their own.
std::pair<std::string, size_t> textToAssemble(const MachineFunction& code, const Assembly& assembly) {
  std::string lines;
  for (const Instruction& instruction : code.instructions)
    lines += instruction.text + "\n";
  const auto isInName = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("_.$").contains(c); };
  std::set<std::string> definitions;
  for (llvm::StringRef rest = lines; !(rest = rest.drop_until(isInName)).empty();
       rest = rest.drop_while(isInName))
    if (const auto found = assembly.constants.find(std::string_view(rest.take_while(isInName)));
        found != assembly.constants.end())
      definitions.insert(".set " + found->first + ", " + std::to_string(found->second) + "\n");
  return {llvm::join(definitions, "") + lines, definitions.size()};
}

/// A branch holds its distance as a signed number of words, in 16 bits.
std::string findFarBranch(const MachineFunction& code, llvm::ArrayRef<InstructionEncoder::Encoded> encoded) {
  std::vector<int64_t> starts;
  int64_t end = 0;
  for (size_t index = 0; index <= encoded.size(); ++index) {
    starts.push_back(end += paddingBefore(code, index).fill);
    end += index < encoded.size() ? encoded[index].bytes : 0;
  }
  for (const auto [index, instruction] : llvm::enumerate(code.instructions))
    if (branchingOf(instruction) != Branching::None && !instruction.operands.empty())
      if (const auto label = code.labels.find(instruction.operands.back().name);
          label != code.labels.end() && !llvm::isInt<18>(starts[label->second] - starts[index] - 4))
        return cite(instruction) + " cannot be encoded: its label is too far away";
  return "";
}

/// Each refusal's line is the index of its instruction.
InstructionEncoder::Answer assemble(const MachineFunction& code, const Assembly& assembly,
                                    const Target& target) {
  const auto [text, definitions] = textToAssemble(code, assembly);
  InstructionEncoder::Answer answer = encoderFor(target).assemble(text);
  if (!answer.refusals.empty() && target.generation >= Generation::Gfx11) {
    // Releases differ in whether they write the halves of registers.
    Target other = target;
    if (other.features.erase("real-true16") == 0)
      other.features.insert("real-true16");
    const std::vector<InstructionEncoder::Refusal> again = encoderFor(other).assemble(text).refusals;
    std::erase_if(answer.refusals, [&](const InstructionEncoder::Refusal& refusal) {
      return llvm::none_of(
          again, [&](const InstructionEncoder::Refusal& each) { return each.line == refusal.line; });
    });
  }
  for (InstructionEncoder::Refusal& refusal : answer.refusals)
    refusal.line -= definitions;
  std::erase_if(answer.refusals, [&](const InstructionEncoder::Refusal& refusal) {
    return refusal.line >= code.instructions.size();
  });
  return answer;
}

/// All of an instruction but its operands and the values of its modifiers.
std::string formOf(const Instruction& instruction) {
  std::string form = instruction.mnemonic + " " + std::to_string(int(instruction.encoding));
  for (const Modifier& modifier : instruction.modifiers)
    form.append(" ").append(modifier.name);
  for (const Instruction& half : instruction.dual)
    form.append(" ").append(half.mnemonic);
  return form;
}

/// The encoding holds only the first register of a matrix's or an image's data, whose length the model
/// checks, and holds any number as an export's target.
bool isAboutSpelling(llvm::StringRef refusal) {
  return refusal.contains("register tuple size") || refusal.contains("image data size") ||
         refusal.contains("invalid exp target");
}

} // namespace

std::string findUnencodable(const MachineFunction& code, const Assembly& assembly, const Target& target) {
  for (const Instruction& instruction : code.instructions)
    if (const char* cause = truncatedField(instruction, target))
      return cite(instruction) + " cannot be encoded: " + cause;
  const InstructionEncoder::Answer answer = assemble(code, assembly, target);
  for (const auto& [line, message] : answer.refusals)
    if (!isAboutSpelling(message))
      return cite(code.instructions[line]) + " cannot be encoded: " + message;
  return answer.instructions.size() == code.instructions.size() ? findFarBranch(code, answer.instructions)
                                                                : "";
}

std::map<const MachineFunction*, const Instruction*> findForeign(const Assembly& assembly,
                                                                 const Target& target) {
  MachineFunction samples;
  llvm::StringSet<> forms;
  for (const MachineFunction& function : assembly.functions)
    for (const Instruction& instruction : function.instructions)
      if (forms.insert(formOf(instruction)).second)
        samples.instructions.push_back(instruction);
  forms.clear();
  for (const auto& [index, message] : assemble(samples, assembly, target).refusals)
    if (llvm::StringRef(message).contains("not supported on this GPU") ||
        llvm::StringRef(message).contains("variant of this instruction is not supported"))
      forms.insert(formOf(samples.instructions[index]));
  std::map<const MachineFunction*, const Instruction*> found;
  for (const MachineFunction& function : assembly.functions)
    for (const Instruction& instruction : function.instructions)
      if (!forms.empty() && forms.contains(formOf(instruction)))
        found.emplace(&function, &instruction);
  return found;
}

} // namespace wavecheck
