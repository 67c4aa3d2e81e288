#include "verify/driver/blind_spots.h"

#include "codegen/read/kernel_descriptor.h"
#include "semantics/isa/caveats.h"
#include "semantics/isa/description.h"
#include "support/errors.h"
#include "verify/comparisons/survey.h"
#include "verify/driver/encodings.h"
#include "verify/driver/export_priority.h"
#include "verify/driver/inline_text.h"
#include "verify/driver/symbol_binding.h"
#include "verify/driver/unasked.h"
#include "verify/driver/unfollowed.h"
#include "verify/driver/unit_order.h"
#include "verify/static/launch/source_facts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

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

/// For each instruction, whether only a trap leads to it. On GFX11, LLVM does the handler's work there.
std::vector<bool> afterTraps(const MachineFunction& code) {
  std::vector<bool> isLabelled(code.instructions.size() + 1), isDead(code.instructions.size());
  for (const auto& label : code.labels)
    isLabelled[label.second] = true;
  for (size_t index = 1; index < isDead.size(); ++index)
    isDead[index] = !isLabelled[index] &&
                    (isDead[index - 1] || branchingOf(code.instructions[index - 1]) == Branching::Trap);
  return isDead;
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
  // Until GFX12 dropped the bit, the guides ask for it, and do not say what happens without it.
  if (description.unit == ExecutionUnit::Image && target.generation < Generation::Gfx12 &&
      (description.memory == MemoryClass::Store || description.memory == MemoryClass::Atomic) &&
      !instruction.modifier("unorm"))
    throw Unsupported("an image store or atomic without unorm");
}

/// Under HSA the code is a shared object, which may be loaded anywhere and without some of its symbols.
void refuseUnlinkable(const Instruction& instruction, const Subject& subject) {
  for (const Operand& operand : instruction.operands) {
    const llvm::GlobalValue* global =
        operand.relocation.empty() ? nullptr : subject.source.getParent()->getNamedValue(operand.name);
    if (!global || subject.target.os != OperatingSystem::Hsa ||
        subject.source.getDataLayout().getPointerTypeSizeInBits(global->getType()) != 64)
      continue;
    if (operand.relocation.starts_with("abs")
            ? !global->isAbsoluteSymbolRef()
            : operand.relocation.starts_with("rel") && !global->isDSOLocal())
      throw Unsupported("relocation " + operand.relocation + " of " + operand.name + " in a shared object");
  }
}

/// Neither an excerpt nor a code object.
bool isWholeText(const Subject& subject, const std::string& function) {
  const auto found = subject.assembly.placements.find(function);
  return !subject.assembly.targetId.empty() && found != subject.assembly.placements.end() &&
         !found->second.section.empty();
}

/// Only text tells how a symbol is bound.
void refuseUnloadable(const Subject& subject, const Reach& reach) {
  const auto placementOf = [&](const std::string& name) {
    const auto found = subject.assembly.placements.find(name);
    return found == subject.assembly.placements.end() ? Placement() : found->second;
  };
  const std::string& root = reach.functions[0]->name;
  if (!isWholeText(subject, root))
    return;
  const Placement descriptor = placementOf(root + ".kd");
  if (!descriptor.oddity.empty())
    throw Unsupported(root + ".kd " + descriptor.oddity);
  if ((descriptor.isHidden && !subject.source.hasHiddenVisibility()) ||
      (descriptor.isLocal && !subject.source.hasLocalLinkage()))
    throw Unsupported(root + ".kd is not visible to the host");
  for (const std::string& name : reach.symbols)
    if (const llvm::GlobalValue* global = subject.source.getParent()->getNamedValue(name);
        global && global->hasExternalWeakLinkage() && !placementOf(name).isWeak)
      throw Unsupported("the code cannot be loaded without " + name + ", which the source can do without");
}

void refuseMisplaced(const Subject& subject, const Reach& reach, const Survey& survey) {
  const auto& placements = subject.assembly.placements;
  std::set<std::string> names = reach.symbols;
  std::vector<const llvm::GlobalValue*> globals = survey.globals;
  globals.push_back(&subject.source);
  for (const llvm::GlobalValue* global : globals) {
    names.insert(symbolNameOf(*global));
    refuseOtherBinding(*global, subject.assembly);
  }
  // An alias that gets this far is an unknown callee.
  for (const llvm::GlobalAlias& alias : subject.source.getParent()->aliases())
    names.erase(alias.getName().str());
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
    if (llvm::StringRef name = setting.first; name.consume_front(unresolvedPrefix) &&
                                              !name.contains("inst_pref_size") &&
                                              !name.contains("named_barrier_count"))
      throw Unsupported("a value of " + name.str() + " that is unknown, repeated or out of range");
  const MachineFunction* next = std::next(&code);
  if (!llvm::isCallableCC(subject.source.getCallingConv()) && !subject.source.getReturnType()->isVoidTy() &&
      next != std::to_address(subject.assembly.functions.end()) &&
      (next->name.empty() || (next->unreadable && !subject.source.getParent()->getNamedValue(next->name))))
    throw Unsupported("instructions between a shader's end and its epilog");
}

/// From gfx90a, instructions are fetched so far ahead that the last may lead off the end of the mapping.
bool lacksPadding(const Subject& subject, const std::string& function) {
  const Target& target = subject.target;
  return (target.generation >= Generation::Gfx10 || target.has("gfx90a-insts")) &&
         (target.os == OperatingSystem::Hsa || target.os == OperatingSystem::Pal) &&
         !subject.assembly.padsCode && subject.assembly.placements.at(function).section == ".text";
}

/// Why a proof of the values is no proof of the code. Empty if it is one.
std::string findObstacle(const Subject& subject, const Reach& reach, const std::set<std::string>& assumes) {
  const auto sources = launch::withCallees(subject.source);
  const auto code = reach.functions.getArrayRef();
  if (isWholeText(subject, code[0]->name)) {
    if (assumes.contains("data-as-declared"))
      return "a variable's data is missing, or could not be compared";
    if (lacksPadding(subject, code[0]->name))
      return "no padding follows the code, for the prefetcher to run into";
  }
  if (assumes.contains("whole-quads"))
    return "what helper lanes give to an operation across lanes is not compared";
  if (!llvm::all_of(code, [&](const MachineFunction* each) { return keepsInlineText(sources, *each); }))
    return "the inline assembly is not that of the source";
  if (!hasPlainPriorities(sources, code, subject.target))
    return "the priorities may not be those that the source and its exports need";
  if (mayDependOnUnitOrder(sources, code, subject.target))
    return "an access to an image or through a format may be on the wrong side of another";
  if (std::string unfollowed = findUnfollowed(subject.source, subject.target); !unfollowed.empty())
    return unfollowed;
  return findUnasked(sources, code, subject.target);
}

} // namespace

Result withBlindSpots(const Subject& subject, const MachineFunction& code, Result values) {
  if (values.verdict > Verdict::Tested)
    return values;
  const Reach reach(subject.assembly, code);
  const Survey survey = surveyFunction(subject.source);
  refuseMisplaced(subject, reach, survey);
  refuseUnloadable(subject, reach);
  refuseUnreadParts(subject, code);
  std::set<std::string> assumes(values.assumes.begin(), values.assumes.end());
  for (const MachineFunction* function : reach.functions) {
    const std::vector<bool> isDead = afterTraps(*function);
    for (const auto [index, instruction] : llvm::enumerate(function->instructions)) {
      if (!isDead[index])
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
    if (std::string reason = findUnencodable(*function, subject.assembly, subject.target); !reason.empty())
      return {.verdict = Verdict::Inconclusive,
              .method = "encoding",
              .reason = std::move(reason),
              .inputs = values.inputs};
  }
  // The frame's size is declared by the kernel that calls, and checked there.
  if (assumes.contains("scratch-setup") && llvm::isCallableCC(subject.source.getCallingConv()))
    assumes.emplace("scratch-suffices");
  values.assumes = {assumes.begin(), assumes.end()};
  if (values.verdict == Verdict::Tested)
    return values;
  return withoutProof(std::move(values), findObstacle(subject, reach, assumes));
}

} // namespace wavecheck
