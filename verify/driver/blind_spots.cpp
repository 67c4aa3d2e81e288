#include "verify/driver/blind_spots.h"

#include "codegen/read/kernel_descriptor.h"
#include "codegen/target/instruction_encoder.h"
#include "semantics/isa/blocks.h"
#include "semantics/isa/caveats.h"
#include "semantics/isa/description.h"
#include "support/errors.h"
#include "verify/comparisons/survey.h"
#include "verify/static/fault.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

std::string cite(const Instruction& instruction) { return cite(placeOf(instruction)); }

/// The function and those that it names, and every symbol that they name.
struct Reach {
  Reach(const Assembly& assembly, const MachineFunction& root) {
    functions.insert(&root);
    symbols.insert(root.name);
    for (size_t index = 0; index < functions.size(); ++index)
      for (const Instruction& instruction : functions[index]->instructions)
        for (const Operand& operand : instruction.operands)
          if (!operand.relocation.empty() && symbols.insert(operand.name).second)
            if (const MachineFunction* callee = assembly.find(operand.name))
              functions.insert(callee);
  }

  llvm::SetVector<const MachineFunction*> functions;
  std::set<std::string> symbols;
};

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

/// A compiler that writes such an instruction straight into an object cuts its fields short, or stops.
std::string findUnencodable(const MachineFunction& code, const Subject& subject) {
  for (const Instruction& instruction : code.instructions)
    if (const char* cause = truncatedField(instruction, subject.target))
      return cite(instruction) + " cannot be encoded: " + cause;
  const auto [text, definitions] = textToAssemble(code, subject.assembly);
  InstructionEncoder::Answer answer = encoderFor(subject.target).assemble(text);
  if (!answer.refusals.empty() && subject.target.generation >= Generation::Gfx11) {
    // Releases differ in whether they write the halves of registers.
    Target other = subject.target;
    if (other.features.erase("real-true16") == 0)
      other.features.insert("real-true16");
    const std::vector<InstructionEncoder::Refusal> again = encoderFor(other).assemble(text).refusals;
    std::erase_if(answer.refusals, [&](const InstructionEncoder::Refusal& refusal) {
      return llvm::none_of(
          again, [&](const InstructionEncoder::Refusal& each) { return each.line == refusal.line; });
    });
  }
  for (const auto& [line, message] : answer.refusals)
    // The assembler forgets the register that `lwe` adds, and minds matrix operands that are longer than
    // needed.
    if (line - definitions < code.instructions.size() &&
        !code.instructions[line - definitions].modifier("lwe") &&
        !llvm::StringRef(message).contains("register tuple size"))
      return cite(code.instructions[line - definitions]) + " cannot be encoded: " + message;
  return answer.instructions.size() == code.instructions.size() ? findFarBranch(code, answer.instructions)
                                                                : "";
}

bool hasInlineAssembly(const llvm::Function& source, const Survey& survey) {
  const auto isIn = [](const llvm::GlobalValue* global) {
    const auto* function = llvm::dyn_cast<llvm::Function>(global);
    return function && llvm::any_of(llvm::instructions(*function), [](const llvm::Instruction& instruction) {
             const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
             return call && call->isInlineAsm();
           });
  };
  return isIn(&source) || llvm::any_of(survey.globals, isIn);
}

void refuseUnmodelled(const Instruction& instruction, const Target& target, const Survey& survey) {
  if (!survey.changesMode && mayEnableTraps(instruction))
    throw Unsupported("a write to the bits of MODE that enable traps");
  // Only the trap handler can write the first three, and the hardware changes the last.
  const Description description = describeInstruction(instruction, target);
  for (const RegisterFile file :
       {RegisterFile::Ttmp, RegisterFile::Tba, RegisterFile::Tma, RegisterFile::XnackMask})
    if (description.writesFile(file))
      throw Unsupported("a write to a register of the trap handler or to XNACK_MASK");
}

/// A code object says less of this, since linking changes it.
void refuseBinding(const llvm::GlobalValue& global, const Placement& placement) {
  const std::string name = global.getName().str();
  if (global.isDeclarationForLinker())
    return;
  if (placement.isWeak && !global.isWeakForLinker() && !global.hasComdat())
    throw Unsupported("the linker may replace " + name + ", which the source does not allow");
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  const bool isNamedByHost = !function || !llvm::isCallableCC(function->getCallingConv());
  if (isNamedByHost && !global.hasLocalLinkage() &&
      ((placement.isLocal && !function) || (placement.isHidden && !global.hasHiddenVisibility())))
    throw Unsupported(name + " is not visible to other modules or the host, as the source asks");
}

/// Under HSA the code is a shared object, which may be loaded anywhere and without some of its symbols.
void refuseUnlinkable(const Instruction& instruction, const Subject& subject) {
  for (const Operand& operand : instruction.operands) {
    const llvm::GlobalValue* global =
        operand.relocation.empty() ? nullptr : subject.source.getParent()->getNamedValue(operand.name);
    if (!global || subject.target.os != OperatingSystem::Hsa ||
        subject.source.getDataLayout().getPointerTypeSizeInBits(global->getType()) != 64)
      continue;
    if (operand.relocation.starts_with("abs32")
            ? !global->isAbsoluteSymbolRef()
            : operand.relocation.starts_with("rel32") && global->hasExternalWeakLinkage() &&
                  global->hasDefaultVisibility())
      throw Unsupported("relocation " + operand.relocation + " of " + operand.name + " in a shared object");
  }
}

void refuseMisplaced(const Subject& subject, const Reach& reach, const Survey& survey) {
  const auto& placements = subject.assembly.placements;
  std::set<std::string> names = reach.symbols;
  std::vector<const llvm::GlobalValue*> globals = survey.globals;
  globals.push_back(&subject.source);
  for (const llvm::GlobalValue* global : globals) {
    const std::string name = (global->hasPrivateLinkage() ? ".L" : "") + global->getName().str();
    names.insert(name);
    if (const auto found = placements.find(name); found != placements.end())
      refuseBinding(*global, found->second);
  }
  for (const std::string& name : names)
    if (const auto found = placements.find(name); found != placements.end() && !found->second.oddity.empty())
      throw Unsupported(name + " " + found->second.oddity);
  for (const MachineFunction* function : reach.functions)
    if (const auto found = placements.find(function->name);
        found != placements.end() && found->second.alignment < 4)
      throw Unsupported(function->name + " may not begin at a whole word");
}

void refuseUnreadParts(const Subject& subject, const MachineFunction& code) {
  for (const auto& setting : code.settings)
    // How much is fetched ahead follows from the size of the code, and changes only its speed.
    if (llvm::StringRef name = setting.first;
        name.consume_front(unresolvedPrefix) && !name.contains("inst_pref_size"))
      throw Unsupported("a value of " + name.str() + " that is unknown, repeated or out of range");
  const MachineFunction* next = std::next(&code);
  if (!llvm::isCallableCC(subject.source.getCallingConv()) && !subject.source.getReturnType()->isVoidTy() &&
      next != std::to_address(subject.assembly.functions.end()) && next->name.empty())
    throw Unsupported("instructions between a shader's end and its epilog");
}

} // namespace

Result withBlindSpots(const Subject& subject, const MachineFunction& code, Result values) {
  if (values.verdict > Verdict::Tested)
    return values;
  const Reach reach(subject.assembly, code);
  const Survey survey = surveyFunction(subject.source);
  refuseMisplaced(subject, reach, survey);
  refuseUnreadParts(subject, code);
  std::set<std::string> assumes(values.assumes.begin(), values.assumes.end());
  for (const MachineFunction* function : reach.functions) {
    for (const Instruction& instruction : function->instructions) {
      refuseUnmodelled(instruction, subject.target, survey);
      refuseUnlinkable(instruction, subject);
      // The rules for hazards and registers pass over it, since its author answers for it.
      if (instruction.isInline && !hasInlineAssembly(subject.source, survey))
        throw Unsupported("inline assembly that the source does not have");
      if (instruction.isInline)
        assumes.emplace("inline-hazards");
      for (const std::string_view id : caveatsOf(instruction, subject.target))
        assumes.emplace(id);
    }
    if (std::string reason = findUnencodable(*function, subject); !reason.empty())
      return {.verdict = Verdict::Inconclusive,
              .method = "encoding",
              .reason = std::move(reason),
              .inputs = values.inputs};
  }
  // The frame's size is declared by the kernel that calls, and checked there.
  if (assumes.contains("scratch-setup") && llvm::isCallableCC(subject.source.getCallingConv()))
    assumes.emplace("scratch-suffices");
  values.assumes = {assumes.begin(), assumes.end()};
  return values;
}

} // namespace wavecheck
