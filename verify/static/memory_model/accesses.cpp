#include "verify/static/memory_model/accesses.h"

#include "codegen/abi/abi.h"
#include "support/errors.h"
#include "verify/static/waits/waits.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck::memory_model {
namespace {

using Base = TracedValue::Base;

TracedValue valueOf(Special special) {
  switch (special) {
  case Special::ScratchDescriptor: return {origin::scratch, Base::ScratchBuffer};
  case Special::ImplicitBufferPointer:
  case Special::StackPointer: return {origin::scratch};
  case Special::KernargPointer: return {origin::launchPointer, Base::Kernarg};
  case Special::DispatchPointer:
  case Special::QueuePointer:
  case Special::ImplicitArgPointer: return {origin::launchPointer};
  case Special::PreloadedArguments: return {origin::untraced};
  default: return {};
  }
}

EntryValues entryValuesOf(const llvm::Function& source, const DescribedCode& code) {
  Abi abi;
  try {
    abi = describeAbi(source, code.target, code.function);
  } catch (const Unsupported&) {
    return {.others = {origin::untraced | origin::scratch}};
  }
  // Outside HSA, registers that the convention does not name may lead to scratch memory.
  EntryValues entry{.others = {abi.isEntryPoint() ? origin::waveOffset : 0}};
  for (const auto& [special, reg] : abi.specials)
    entry.registers.emplace_back(reg, valueOf(special));
  for (const auto& [number, argument] : llvm::enumerate(abi.arguments))
    for (const Piece& piece : argument.pieces) {
      const auto [kind, index] = piece.location;
      if (kind == AbiWord::Kind::Kernarg) {
        entry.kernargWords.resize(std::max<size_t>(entry.kernargWords.size(), index + 1));
        entry.kernargWords[index] |= origin::argument(number);
      } else if (kind != AbiWord::Kind::Stack) {
        entry.registers.push_back(
            {{kind == AbiWord::Kind::Sgpr ? RegisterFile::Sgpr : RegisterFile::Vgpr, index},
             {origin::argument(number) | entry.others.origins}});
      }
    }
  return entry;
}

Traffic globalTrafficOf(const Description& description) {
  if (description.toLds)
    return traffic::loads | traffic::ldsFills;
  return (description.memory == MemoryClass::Store ? 0 : traffic::loads) |
         (description.memory == MemoryClass::Load ? 0 : traffic::stores);
}

} // namespace

bool mayReadConstant(const llvm::Instruction* read) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(read);
  return load ? readsConstant(*load, *load->getPointerOperand()) : llvm::isa<llvm::CallBase>(read);
}

std::vector<MachineAccess> accessesOf(const DescribedCode& code, const llvm::Function& source,
                                      Origins constants, const Counterparts& counterparts) {
  std::vector<MachineAccess> accesses(code.size());
  const bool flatReachesLds =
      waitContextOf(source).flatReachesLds.value_or(code.target.has("flat-global-insts"));
  traceOrigins(code, entryValuesOf(source, code), [&](size_t index, const TracedRegisters& registers) {
    const Description& description = code[index];
    MachineAccess& access = accesses[index];
    access.isReached = true;
    if (const auto found = counterparts.find(code.instruction(index).line); found != counterparts.end())
      access.counterparts.assign(found->second.begin(), found->second.end());
    if (description.hasAny({Trait::BarrierSignal, Trait::BarrierWait}))
      access.traffic = traffic::barriers;
    if (code.calls(index))
      access.traffic = traffic::calls;
    if (description.space == MemorySpace::None || description.memory > MemoryClass::Atomic)
      return;
    const TracedValue address = registers.address();
    access.origins = address.origins;
    access.variable = symbolAt(code, address);
    access.mayBeLds = description.space == MemorySpace::Lds || description.space == MemorySpace::Flat;
    if (description.unit == ExecutionUnit::Lds ? access.mayBeLds
                                               : description.space == MemorySpace::Flat && flatReachesLds)
      access.traffic = traffic::lds;
    const TracedValue descriptor = registers.descriptor();
    access.mayBeGlobal = description.isVectorMemory() && description.space != MemorySpace::Scratch &&
                         descriptor.base != Base::ScratchBuffer;
    const bool isLoad = description.memory == MemoryClass::Load && !description.toLds;
    const bool mayBeConstant =
        isLoad && llvm::all_of(access.counterparts, mayReadConstant) &&
        ((access.origins & origin::launchPointer) || (constants && mayComeFrom(access.origins, constants)));
    if (access.mayBeGlobal && !(descriptor.origins & origin::scratch) && !mayBeConstant)
      access.traffic |= globalTrafficOf(description);
  });
  return accesses;
}

} // namespace wavecheck::memory_model
