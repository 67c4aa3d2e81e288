#include "verify/static/launch/usage.h"

#include "verify/static/launch/source_facts.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck::launch {
namespace {

using Base = TracedValue::Base;

class UsageFinder {
public:
  explicit UsageFinder(const StaticSubject& subject) : subject_(subject) {}

  Usage find(const DescribedCode& code, const EntryValues& entry, EntryVisitor visit) {
    Usage usage;
    traceOrigins(code, entry, [&](size_t index, const TracedRegisters& registers) {
      const Peak here{1, &code.instruction(index), &code.function};
      // A compiler copies inline assembly unread, so what that uses is for its author to declare.
      if (subject_.isLint || !here.instruction->isInline) {
        addRegisters(usage, code[index], here);
        addAccess(usage, code[index], registers, here);
      }
      if (code[index].writesMode)
        usage.modeWrite.raise(here);
      // A shader that jumps away, as to a chain function or an epilog, leaves the rest to its driver.
      const bool calls = visit && !isKernel() ? code[index].branching == Branching::Call : code.calls(index);
      usage.callsUnknownCode |= code.calls(index) && !calls;
      const Usage* callee =
          calls ? addCall(usage, calleeOf(code, index, registers), registers, here) : nullptr;
      if (visit)
        visit(index, registers, callee);
    });
    return usage;
  }

private:
  static constexpr unsigned mostDepth = 64;

  bool isKernel() const {
    if (subject_.source)
      return launch::isKernel(*subject_.source);
    const auto setting = subject_.code.settings.lower_bound(".amdhsa_");
    return setting != subject_.code.settings.end() && setting->first.starts_with(".amdhsa_");
  }

  static void addRegisters(Usage& usage, const Description& description, const Peak& here) {
    for (const RegisterUses* uses : {&description.reads, &description.writes})
      for (const RegisterUse& use : *uses) {
        // M0 says which registers of a block are moved.
        if (description.space != MemorySpace::None && description.has(Trait::ReadsM0) && use.reg.count == 32)
          continue;
        const int64_t last = use.reg.index + use.reg.count - 1;
        switch (use.reg.file) {
        case RegisterFile::Vgpr: usage.vgprs.raise(here, last); break;
        case RegisterFile::Agpr: usage.agprs.raise(here, last); break;
        case RegisterFile::Sgpr: usage.sgprs.raise(here, last); break;
        case RegisterFile::Vcc: usage.vcc.raise(here); break;
        case RegisterFile::FlatScratch:
          if (uses == &description.writes)
            usage.flatScratch.raise(here);
          break;
        case RegisterFile::Ttmp:
          if (uses == &description.reads && (last == 9 || last == 7))
            usage.groupIdRegisters[last == 7].raise(here);
          break;
        default: break;
        }
      }
  }

  static void addAccess(Usage& usage, const Description& description, const TracedRegisters& registers,
                        const Peak& here) {
    if (description.space == MemorySpace::None)
      return;
    const TracedValue address = registers.address();
    const int64_t last = int64_t(address.offset) + std::max(description.bytes, 1U) - 1;
    if (description.space == MemorySpace::Lds && address.base == Base::Zero &&
        !description.has(Trait::NoAddress))
      usage.ldsBytes.raise(here, last);
    if (usesFlatScratch(description, registers))
      usage.needsFlatScratch.raise(here);
    // With nothing added, the descriptor's registers may just be what an undefined pointer was given.
    const bool isScratchBuffer = registers.descriptor().base == Base::ScratchBuffer &&
                                 (address.origins & (origin::waveOffset | origin::unwritten));
    if (description.space != MemorySpace::Scratch && !isScratchBuffer)
      return;
    usage.scratchAccess.raise(here);
    if (address.base == Base::Zero)
      usage.scratchBytes.raise(here, last);
    else if (address.base == Base::StackPointer)
      usage.stackBytes.raise(here, last);
    else if (llvm::any_of(description.reads, [](const RegisterUse& use) {
               return use.role == OperandRole::Address && use.reg.file == RegisterFile::Vgpr;
             }))
      usage.scratchByLane.raise(here);
    else
      usage.scratchComputed.raise(here);
  }

  const Usage* addCall(Usage& usage, const std::string& name, const TracedRegisters& registers,
                       const Peak& here) {
    const MachineFunction* function = name.empty() ? nullptr : subject_.assembly.find(name);
    if (!function || depth_ == mostDepth) {
      usage.callsUnknownCode = true;
      return nullptr;
    }
    auto [known, isNew] = callees_.try_emplace(function);
    if (isNew) {
      ++depth_;
      known->second = find(DescribedCode(*function, subject_.target), calleeEntry(), nullptr);
      --depth_;
    }
    const TracedValue stackPointer = registers.valueOf({RegisterFile::Sgpr, 32});
    if (!known->second) {
      if (stackPointer.base == Base::StackPointer && stackPointer.offset > 0)
        usage.recursion.raise(here);
      return nullptr;
    }
    addCallee(usage, *known->second, stackPointer);
    return &*known->second;
  }

  void addCallee(Usage& usage, const Usage& callee, const TracedValue& stackPointer) const {
    for (Peak Usage::* peak :
         {&Usage::vgprs, &Usage::agprs, &Usage::sgprs, &Usage::vcc, &Usage::flatScratch, &Usage::modeWrite,
          &Usage::scratchAccess, &Usage::needsFlatScratch, &Usage::ldsBytes, &Usage::recursion})
      (usage.*peak).raise(callee.*peak);
    for (auto [mine, theirs] : llvm::zip(usage.groupIdRegisters, callee.groupIdRegisters))
      mine.raise(theirs);
    usage.callsUnknownCode |= callee.callsUnknownCode;
    const int64_t frame = stackPointer.offset / int32_t(isScaled(callee) ? subject_.target.waveSize : 1);
    if (stackPointer.base == Base::Zero)
      usage.scratchBytes.raise(callee.stackBytes, frame);
    else if (stackPointer.base == Base::StackPointer)
      usage.stackBytes.raise(callee.stackBytes, frame);
  }

  /// Whether the callee finds its stack through a buffer, for which the stack pointer counts all lanes'
  /// bytes.
  static bool isScaled(const Usage& callee) {
    return callee.stackBytes &&
           opcodeOf(callee.stackBytes.instruction->mnemonic).unit == ExecutionUnit::Buffer;
  }

  const StaticSubject& subject_;
  std::map<const MachineFunction*, std::optional<Usage>> callees_; ///< Empty while it is being read.
  unsigned depth_ = 0;
};

} // namespace

void Peak::raise(const Peak& other, int64_t added) {
  if (other && other.amount + added > amount)
    *this = {other.amount + added, other.instruction, other.function};
}

Usage usageOf(const StaticSubject& subject, const DescribedCode& code, const EntryValues& entry,
              EntryVisitor visit) {
  return UsageFinder(subject).find(code, entry, visit);
}

bool usesFlatScratch(const Description& description, const TracedRegisters& registers) {
  if (description.space != MemorySpace::Flat)
    return description.space == MemorySpace::Scratch;
  // Compilers also compare a pointer with the aperture, but such a mask is no origin of an address.
  const Origins origins = registers.address().origins;
  return (origins & origin::privateAperture) && !(origins & (origin::untraced | origin::loaded));
}

} // namespace wavecheck::launch
