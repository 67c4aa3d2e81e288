// Scratch memory and LDS: how much is declared, and whether each wave finds its own part of scratch.

#include "verify/static/folding.h"
#include "verify/static/launch/launch.h"
#include "verify/static/launch/rules.h"
#include "verify/static/launch/source_facts.h"

#include <llvm/IR/Function.h>

namespace wavecheck::launch {
namespace {

using std::to_string;

constexpr Rule scratchSizeRule{"scratch-size", "Kernel Descriptor"};
constexpr Rule scratchEnableRule{"scratch-disabled", "compute_pgm_rsrc2"};
constexpr Rule dynamicStackRule{"dynamic-stack", "Kernel Descriptor"};
constexpr Rule bufferSetUpRule{"scratch-wave-offset", "Kernel Prolog, Private Segment Buffer"};
constexpr Rule flatSetUpRule{"flat-scratch-set-up", "Kernel Prolog, Flat Scratch"};
constexpr Rule stackPointerRule{"stack-pointer-set-up", "Kernel Prolog, Stack Pointer"};
constexpr Rule ldsRule{"lds-size", "Kernel Descriptor"};

bool hasScratch(const Declaration& declared) {
  return declared.scratchEnabled ? declared.scratchEnabled->value != 0
                                 : declared.scratchBytes && declared.scratchBytes->value != 0;
}

void checkFlatScratch(const EntryPoint& entry, const Peak& here, const TracedRegisters& registers,
                      bool isNeeded) {
  const Origins low = registers.valueOf({RegisterFile::FlatScratch, 0}).origins;
  const Origins high = registers.valueOf({RegisterFile::FlatScratch, 1}).origins;
  // Before GFX9 the low word is a size, and the high word the place.
  const Origins place = entry.subject.target.generation < Generation::Gfx9 ? high : low;
  if ((low | high) & origin::unwritten) {
    if (isNeeded)
      entry.fault(flatSetUpRule,
                  cite(here) + " may run before FLAT_SCRATCH is set from the launch's registers",
                  "the prologue that sets it", here);
  } else if (!(place & origin::waveOffset)) {
    entry.fault(flatSetUpRule,
                cite(here) +
                    " uses a FLAT_SCRATCH that lacks the wave's offset, so all waves share one stack",
                "the scratch wave offset added to it", here);
  } else if (entry.declared.input(UserInput::FlatScratchInit) && !(place & origin::scratch)) {
    entry.fault(flatSetUpRule,
                cite(here) + " uses a FLAT_SCRATCH that does not come from the launch's value for it",
                "the flat scratch init register added to it", here);
  }
}

void checkSize(const EntryPoint& entry, const Rule& rule, const Stated& size, const Peak& reached,
               const char* space) {
  if (size && reached && reached.amount > size->value)
    entry.fault(rule,
                cite(reached) + " reaches byte " + to_string(reached.amount - 1) + " of " + space + ", but " +
                    size->text(),
                "at least " + to_string(reached.amount) + " bytes", reached);
}

bool readsStackPointer(const DescribedCode& code) {
  return llvm::any_of(code.descriptions, [](const Description& description) {
    return llvm::any_of(description.reads,
                        [](const RegisterUse& use) { return use.reg == Register{RegisterFile::Sgpr, 32}; });
  });
}

void checkScratchReach(const EntryPoint& entry, const Peak& access, const SpaceUse& use) {
  const Declaration& declared = entry.declared;
  // The fixed size need not cover what lies beyond a frame that is made at run time.
  const bool isDynamic = declared.dynamicStack && declared.dynamicStack->value != 0;
  const bool mayGrow =
      entry.usage.recursion || (entry.usage.callsUnknownCode && (isDynamic || !declared.dynamicStack)) ||
      (entry.subject.source ? use.hasLateAlloca || (use.mayHaveLateAlloca && isDynamic)
                            : (declared.dynamicStack ? isDynamic : readsStackPointer(entry.code)));
  const bool hasNone = !mayGrow && declared.scratchBytes && declared.scratchBytes->value == 0;
  // Compilers give such code for a private pointer that leads to no object, which only the source would show.
  const Verdict verdict =
      !entry.subject.source && hasNone && !hasScratch(declared) ? Verdict::Inconclusive : Verdict::Miscompile;
  if (hasNone)
    entry.fault(scratchSizeRule, cite(access) + " uses scratch memory, but " + declared.scratchBytes->text(),
                entry.usage.scratchBytes ? "at least " + to_string(entry.usage.scratchBytes.amount) + " bytes"
                                         : "the size of the stack",
                access, verdict);
  else if (declared.scratchEnabled && declared.scratchEnabled->value == 0)
    entry.fault(scratchEnableRule,
                cite(access) + " uses scratch memory, but " + declared.scratchEnabled->text(), "it set to 1",
                access);
  if (!mayGrow)
    checkSize(entry, scratchSizeRule, declared.scratchBytes, entry.usage.scratchBytes,
              "a lane's scratch memory");
}

} // namespace

void checkScratchSetUp(const EntryPoint& entry, size_t index, const TracedRegisters& registers,
                       const Usage* callee) {
  const Description& description = entry.code[index];
  const bool calls = description.branching == Branching::Call;
  const Peak here = entry.at(index);
  if ((description.space == MemorySpace::None && !calls) || !hasScratch(entry.declared) ||
      (here.instruction->isInline && !entry.subject.isLint))
    return;
  if (callee && callee->stackBytes &&
      registers.valueOf({RegisterFile::Sgpr, 32}).origins == origin::unwritten)
    entry.fault(stackPointerRule,
                cite(here) + " calls a function that uses the stack, but nothing has set s32",
                "s32 set to the end of the kernel's own frame", here);
  if (entry.subject.target.has("architected-flat-scratch"))
    return;

  const bool passesBuffer =
      callee && callee->scratchAccess &&
      opcodeOf(callee->scratchAccess.instruction->mnemonic).unit == ExecutionUnit::Buffer;
  const TracedValue descriptor =
      passesBuffer ? registers.valueOf({RegisterFile::Sgpr, 0}) : registers.descriptor();
  const Origins added = descriptor.origins | (calls ? 0 : registers.address().origins);
  if (descriptor.base == TracedValue::Base::ScratchBuffer && !(added & origin::waveOffset))
    entry.fault(bufferSetUpRule,
                cite(here) +
                    " uses the scratch descriptor without the wave's offset, so all waves share one stack",
                "the scratch wave offset added to the descriptor's base", here);

  const bool isNeeded = callee ? bool(callee->needsFlatScratch) : usesFlatScratch(description, registers);
  if (isNeeded || calls || description.space == MemorySpace::Flat)
    checkFlatScratch(entry, here, registers, isNeeded);
}

void checkScratchSize(const EntryPoint& entry) {
  const Declaration& declared = entry.declared;
  const Usage& usage = entry.usage;
  const Peak& access = usage.scratchAccess ? usage.scratchAccess : usage.needsFlatScratch;
  if (!access)
    return;
  const llvm::Function* source = entry.subject.source;
  const SpaceUse use = source ? useOfScratch(*source) : SpaceUse();
  const bool isFixed = declared.dynamicStack && declared.dynamicStack->value == 0 &&
                       entry.subject.target.codeObjectVersion >= 5;
  if (isFixed && use.hasDynamicAlloca && keepsDynamicAlloca(*source))
    entry.fault(dynamicStackRule,
                "the source has an alloca of no fixed size, but " + declared.dynamicStack->text(),
                "it set to 1");
  const bool promisesNoRecursion =
      source && llvm::all_of(withCallees(*source), [&](const llvm::Function* function) {
        return function == source || function->doesNotRecurse();
      });
  if (isFixed && usage.recursion && !promisesNoRecursion)
    entry.fault(dynamicStackRule,
                cite(usage.recursion) + " is a recursive call, but " + declared.dynamicStack->text(),
                "it set to 1", usage.recursion);
  // A source that goes outside its objects is itself to blame for where the code goes.
  if (use.staysInObjects)
    checkScratchReach(entry, access, use);
  const auto least =
      int64_t(std::max(use.leastBytes, usage.scratchByLane && use.staysInObjects ? use.smallestIndexed : 0));
  const bool mayLieBeyond =
      use.mayHaveLateAlloca && declared.dynamicStack && declared.dynamicStack->value != 0;
  if (declared.scratchBytes && least > declared.scratchBytes->value && !mayLieBeyond)
    entry.fault(scratchSizeRule,
                "the source indexes an alloca of " + to_string(least) + " bytes, but " +
                    declared.scratchBytes->text(),
                "at least " + to_string(least) + " bytes");
  if (usage.scratchByLane || usage.scratchComputed)
    entry.report.assume("scratch-suffices");
}

/// Without the source, LDS that is added at launch cannot be told from LDS that is missing.
void checkLdsSize(const EntryPoint& entry) {
  const Stated& size = entry.declared.ldsBytes;
  if (!entry.subject.source || !size)
    return;
  const OperatingSystem os = entry.subject.target.os;
  const SpaceUse use =
      useOfLds(*entry.subject.source, os != OperatingSystem::Hsa && os != OperatingSystem::Pal);
  if (int64_t(use.leastBytes) > size->value)
    entry.fault(ldsRule,
                "the source's LDS variables take " + to_string(use.leastBytes) + " bytes, but " +
                    size->text(),
                "at least " + to_string(use.leastBytes) + " bytes");
  if (use.staysInObjects)
    checkSize(entry, ldsRule, size, entry.usage.ldsBytes, "LDS");
}

} // namespace wavecheck::launch

namespace wavecheck {

std::optional<uint32_t> declaredStackBytes(const StaticSubject& subject) {
  std::optional<int64_t> bytes;
  if (llvm::isCallableCC(subject.source->getCallingConv())) {
    for (const char* prefix : {"", ".L"})
      if (const auto found =
              subject.assembly.constants.find(prefix + subject.code.name + ".private_seg_size");
          found != subject.assembly.constants.end())
        bytes = found->second;
    // PAL is told the size of each function's own frame.
    if (const auto frame = launch::settingIn(subject.code, "callable.stack_frame_size_in_bytes");
        frame && launch::withCallees(*subject.source).size() == 1)
      bytes = std::min(bytes.value_or(frame->value), frame->value);
  } else if (const auto declared = launch::declarationOf(subject.code, subject.target);
             declared && declared->scratchBytes) {
    bytes = declared->scratchBytes->value;
  }
  const std::optional<uint64_t> growth = launch::lateAllocaBytes(*subject.source);
  if (!bytes || !growth)
    return std::nullopt;
  return std::min<uint64_t>(std::max<int64_t>(*bytes, 0) + *growth, INT32_MAX);
}

} // namespace wavecheck
