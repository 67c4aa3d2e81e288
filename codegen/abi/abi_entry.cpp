#include "codegen/abi/abi_entry.h"
#include "codegen/abi/chain.h"
#include "codegen/read/kernel_descriptor.h"

#include "codegen/target/cdna5.h"
#include "codegen/target/release.h"
#include "support/errors.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

/// The registers that the hardware initialises for a kernel, as any kind of descriptor states them.
struct KernelSetup {
  bool scratchDescriptor = false;
  bool dispatchPointer = false;
  bool queuePointer = false;
  bool kernargPointer = false;
  bool dispatchId = false;
  bool flatScratchInit = false;
  bool privateSegmentSize = false;
  unsigned preloadedWords = 0;
  std::optional<unsigned> userSgprs;
  std::array<bool, 3> workGroupId = {true, false, false};
  bool workGroupInfo = false;

  unsigned enabledSgprs() const {
    return 4 * scratchDescriptor + privateSegmentSize + preloadedWords +
           2 * (dispatchPointer + queuePointer + kernargPointer + dispatchId + flatScratchInit);
  }
};

Register sgpr(unsigned index, unsigned count = 1) { return {RegisterFile::Sgpr, index, count}; }

bool usesFlatScratch(const Target& target) {
  return target.has("enable-flat-scratch") || target.has("architected-flat-scratch");
}

bool needsFlatScratchInit(const Target& target) {
  return usesFlatScratch(target) && !target.has("architected-flat-scratch") &&
         target.os != OperatingSystem::Pal;
}

bool wants(const llvm::Function& function, llvm::StringRef input) {
  return !function.hasFnAttribute(("amdgpu-no-" + input).str());
}

bool infersInputs(const Target& target) { return !hasChange(target, Change::AttributesNameInputs); }

bool calls(const llvm::Function& function, llvm::StringRef intrinsic) {
  const llvm::Function* callee = function.getParent()->getFunction(intrinsic);
  return callee && llvm::any_of(callee->users(), [&](const llvm::User* user) {
           const auto* call = llvm::dyn_cast<llvm::Instruction>(user);
           return call && call->getFunction() == &function;
         });
}

bool hasQueuePointer(const llvm::Function& function, const Target& target) {
  return wants(function, "queue-ptr") &&
         (hasChange(target, Change::QueuePointerInEveryCodeObject) || target.codeObjectVersion < 5);
}

uint32_t modeOf(int64_t floatMode, int64_t dx10Clamp, int64_t ieee, int64_t fp16Overflow) {
  return (floatMode & 0xff) | (dx10Clamp & 1) << 8 | (ieee & 1) << 9 | (fp16Overflow & 1) << 23;
}

/// Reads `.amdhsa_` directives, with the assembler's defaults.
KernelSetup readHsaDescriptor(Abi& abi, const MachineFunction& code) {
  const auto field = [&](const std::string& name, int64_t otherwise = 0) {
    return unsigned(settingOf(code, ".amdhsa_" + name).value_or(otherwise));
  };
  const auto user = [&](const std::string& name) { return field("user_sgpr_" + name) != 0; };
  abi.mode = modeOf(field("float_round_mode_32") | field("float_round_mode_16_64") << 2 |
                        field("float_denorm_mode_32") << 4 | field("float_denorm_mode_16_64", 3) << 6,
                    field("dx10_clamp", 1), field("ieee_mode", 1), field("fp16_overflow"));
  abi.ldsBytes = field("group_segment_fixed_size");
  abi.workItemDimensions = field("system_vgpr_workitem_id") + 1;
  abi.firstPreloadedWord = field("user_sgpr_kernarg_preload_offset");
  return {user("private_segment_buffer"),
          user("dispatch_ptr"),
          user("queue_ptr"),
          user("kernarg_segment_ptr"),
          user("dispatch_id"),
          user("flat_scratch_init"),
          user("private_segment_size"),
          field("user_sgpr_kernarg_preload_length"),
          settingOf(code, ".amdhsa_user_sgpr_count"),
          {field("system_sgpr_workgroup_id_x", 1) != 0, field("system_sgpr_workgroup_id_y") != 0,
           field("system_sgpr_workgroup_id_z") != 0},
          field("system_sgpr_workgroup_info") != 0};
}

/// Reads `.amd_kernel_code_t`, which Mesa and code object version 2 use.
KernelSetup readKernelCode(Abi& abi, const MachineFunction& code) {
  const auto field = [&](const std::string& name) { return unsigned(settingOf(code, name).value_or(0)); };
  const auto enabled = [&](const std::string& name) { return field("enable_sgpr_" + name) != 0; };
  abi.mode = modeOf(field("float_mode"), field("enable_dx10_clamp"), field("enable_ieee_mode"), 0);
  abi.ldsBytes = field("workgroup_group_segment_byte_size");
  abi.workItemDimensions = field("enable_vgpr_workitem_id") + 1;
  return {enabled("private_segment_buffer"),
          enabled("dispatch_ptr"),
          enabled("queue_ptr"),
          enabled("kernarg_segment_ptr"),
          enabled("dispatch_id"),
          enabled("flat_scratch_init"),
          enabled("private_segment_size"),
          0,
          field("user_sgpr_count"),
          {enabled("workgroup_id_x"), enabled("workgroup_id_y"), enabled("workgroup_id_z")},
          enabled("workgroup_info")};
}

/// Without a descriptor, the user SGPRs follow from the kernel's attributes.
KernelSetup inferSetup(const llvm::Function& function, const Target& target) {
  const auto needs = [&](llvm::StringRef input, llvm::StringRef intrinsic) {
    return infersInputs(target) ? calls(function, ("llvm.amdgcn." + intrinsic).str())
                                : wants(function, input);
  };
  KernelSetup setup;
  setup.dispatchPointer = needs("dispatch-ptr", "dispatch.ptr");
  setup.queuePointer = needs("queue-ptr", "queue.ptr") && hasQueuePointer(function, target);
  setup.kernargPointer = !function.arg_empty() || needs("implicitarg-ptr", "implicitarg.ptr");
  setup.dispatchId = needs("dispatch-id", "dispatch.id");
  setup.flatScratchInit = needsFlatScratchInit(target);
  setup.workGroupId = {true, needs("workgroup-id-y", "workgroup.id.y"),
                       needs("workgroup-id-z", "workgroup.id.z")};
  // This erratum is avoided by padding the preloaded SGPRs to sixteen.
  if (target.has("user-sgpr-init16-bug") && target.waveSize == 32)
    setup.userSgprs = std::max<unsigned>(setup.enabledSgprs(), 16 - llvm::count(setup.workGroupId, true));
  return setup;
}

/// Reads COMPUTE_PGM_RSRC1 and RSRC2, which say how many user SGPRs there are but not what they hold.
void readProgramRegisters(Abi& abi, KernelSetup& setup, const Target& target, const MachineFunction& code) {
  const std::optional<int64_t> first = settingOf(code, "config.0xb848");
  const std::optional<int64_t> second = settingOf(code, "config.0xb84c");
  if (first)
    abi.mode = modeOf(*first >> 12, *first >> 21, *first >> 23, *first >> 26);
  if (!second)
    return;
  const unsigned count = *second >> 1 & (isCdna5(target) ? 63 : 31);
  if (infersInputs(target) && !setup.userSgprs && count != setup.enabledSgprs())
    throw Unsupported("kernel without a descriptor whose inputs llc inferred");
  setup.userSgprs = count;
  for (unsigned axis = 0; axis < 3; ++axis)
    setup.workGroupId[axis] = (*second >> (7 + axis) & 1) != 0;
  setup.workGroupInfo = (*second >> 10 & 1) != 0;
  abi.workItemDimensions = (*second >> 11 & 3) + 1;
  abi.ldsBytes = ldsBytesIn(*second, target);
}

KernelSetup kernelSetup(Abi& abi, const llvm::Function& function, const Target& target,
                        const MachineFunction& code) {
  if (target.os != OperatingSystem::Hsa && target.has("kernarg-preload") &&
      llvm::any_of(function.args(), [](const llvm::Argument& argument) { return argument.hasInRegAttr(); }))
    throw Unsupported("preloaded kernel arguments outside amdhsa");
  if (settingOf(code, "user_sgpr_count"))
    return readKernelCode(abi, code);
  if (llvm::any_of(code.settings, [](const auto& setting) { return setting.first.starts_with(".amdhsa_"); }))
    return readHsaDescriptor(abi, code);
  if (target.os == OperatingSystem::Hsa)
    throw Unsupported("HSA kernel without a descriptor");
  KernelSetup setup = inferSetup(function, target);
  readProgramRegisters(abi, setup, target, code);
  return setup;
}

/// With the Z id turned off, the half of ttmp7 that would hold it is zero (RDNA 4, 3.5.3.4).
void addArchitectedWorkGroupIds(Abi& abi, bool hasZ = true) {
  abi.specials.emplace_back(Special::WorkGroupX, Register{RegisterFile::Ttmp, 9});
  abi.specials.emplace_back(hasZ ? Special::PackedWorkGroupYZ : Special::WorkGroupY,
                            Register{RegisterFile::Ttmp, 7});
}

void describeKernel(Abi& abi, const KernelSetup& setup, const Target& target) {
  unsigned next = 0;
  const auto place = [&](bool enabled, Special special, unsigned count) {
    if (enabled)
      abi.specials.emplace_back(special, sgpr(std::exchange(next, next + count), count));
  };
  place(setup.scratchDescriptor, Special::ScratchDescriptor, 4);
  place(setup.dispatchPointer, Special::DispatchPointer, 2);
  place(setup.queuePointer, Special::QueuePointer, 2);
  place(setup.kernargPointer, Special::KernargPointer, 2);
  place(setup.dispatchId, Special::DispatchId, 2);
  if (setup.flatScratchInit)
    abi.flatScratchInit = next;
  next += 2 * setup.flatScratchInit + setup.privateSegmentSize;
  if (setup.preloadedWords > 32 || setup.userSgprs > 32)
    throw Unsupported("kernel with over 32 user SGPRs");
  place(setup.preloadedWords != 0, Special::PreloadedArguments, setup.preloadedWords);

  next = setup.userSgprs.value_or(next);
  if (target.has("architected-sgprs"))
    addArchitectedWorkGroupIds(abi, setup.workGroupId[2]);
  else
    for (unsigned axis = 0; axis < 3; ++axis)
      place(setup.workGroupId[axis], Special(unsigned(Special::WorkGroupX) + axis), 1);
  abi.scratchWaveOffset = next + setup.workGroupInfo;

  if (target.has("packed-tid"))
    abi.specials.emplace_back(Special::PackedWorkItems, Register{RegisterFile::Vgpr, 0});
  else
    for (unsigned axis = 0; axis < std::min(abi.workItemDimensions, 3U); ++axis)
      abi.specials.emplace_back(Special(unsigned(Special::WorkItemX) + axis),
                                Register{RegisterFile::Vgpr, axis});
}

SgprSet describeShader(Abi& abi, const Target& target) {
  unsigned taken = 0;
  if (target.os == OperatingSystem::Mesa) {
    abi.specials.emplace_back(Special::ImplicitBufferPointer, sgpr(0, 2));
    taken += 2;
  }
  if (needsFlatScratchInit(target))
    abi.flatScratchInit = std::exchange(taken, taken + 2);
  if (target.has("architected-sgprs"))
    addArchitectedWorkGroupIds(abi);
  return (1U << taken) - 1;
}

SgprSet describeChainedShader(Abi& abi, const Target& target) {
  if (abi.scalesStackPointer)
    abi.specials.emplace_back(Special::ScratchDescriptor, chain::scratchDescriptor);
  if (target.has("architected-sgprs"))
    addArchitectedWorkGroupIds(abi);
  return {};
}

SgprSet describeCallee(Abi& abi, const llvm::Function& function, const Target& target) {
  SgprSet taken;
  const bool architected = target.has("architected-sgprs");
  const auto place = [&](bool enabled, std::optional<Special> special, Register reg) {
    for (unsigned i = 0; enabled && i < reg.count; ++i)
      taken.set(reg.index + i);
    if (enabled && special)
      abi.specials.emplace_back(*special, reg);
  };
  place(abi.scalesStackPointer, Special::ScratchDescriptor, sgpr(0, 4));
  place(true, Special::ReturnAddress, sgpr(30, 2));
  place(true, Special::StackPointer, sgpr(32));
  if (architected)
    addArchitectedWorkGroupIds(abi);
  if (abi.convention == Convention::Graphics)
    return taken;
  place(wants(function, "dispatch-ptr"), Special::DispatchPointer, sgpr(4, 2));
  place(hasQueuePointer(function, target), Special::QueuePointer, sgpr(6, 2));
  place(wants(function, "implicitarg-ptr"), Special::ImplicitArgPointer, sgpr(8, 2));
  place(wants(function, "dispatch-id"), Special::DispatchId, sgpr(10, 2));
  for (unsigned axis = 0; axis < 3; ++axis)
    place(wants(function, std::string("workgroup-id-") + "xyz"[axis]),
          architected ? std::nullopt : std::optional(Special(unsigned(Special::WorkGroupX) + axis)),
          sgpr(12 + axis));
  place(wants(function, "lds-kernel-id"), std::nullopt, sgpr(15));
  if (wants(function, "workitem-id-x") || wants(function, "workitem-id-y") ||
      wants(function, "workitem-id-z"))
    abi.specials.emplace_back(Special::PackedWorkItems, Register{RegisterFile::Vgpr, 31});
  return taken;
}

bool isCalleeSavedSgpr(const Abi& abi, const Target& target, unsigned index) {
  if (index < 4)
    return abi.scalesStackPointer;
  if (abi.convention == Convention::Graphics && hasChange(target, Change::GraphicsCalleesSaveLowSgprs))
    return index < 30 || index == 32 || index == 33 || index >= 64;
  if (index < 32)
    return index >= 30 && hasChange(target, Change::CalleesSaveReturnAddress);
  return !hasChange(target, Change::CalleeSavedSgprsAreStriped) || index < 40 || index >= 96 ||
         index % 16 < 8;
}

} // namespace

std::optional<int64_t> settingOf(const MachineFunction& code, std::string_view name) {
  const auto found = code.settings.find(name);
  return found == code.settings.end() ? std::nullopt : std::optional(found->second);
}

SgprSet describeEntry(Abi& abi, const llvm::Function& function, const Target& target,
                      const MachineFunction& code) {
  abi.scalesStackPointer = !usesFlatScratch(target);
  if (isCdna5(target))
    abi.specials.emplace_back(Special::PlaceInCluster, Register{RegisterFile::Ttmp, 6});
  if (abi.convention == Convention::Shader)
    return isChained(function) ? describeChainedShader(abi, target) : describeShader(abi, target);
  if (abi.convention != Convention::Kernel)
    return describeCallee(abi, function, target);
  describeKernel(abi, kernelSetup(abi, function, target, code), target);
  return {};
}

bool isMergedShader(const llvm::Function& function, const Target& target) {
  return target.generation >= Generation::Gfx9 &&
         llvm::is_contained({llvm::CallingConv::AMDGPU_HS, llvm::CallingConv::AMDGPU_GS},
                            function.getCallingConv());
}

bool isCalleeSaved(const Abi& abi, const Target& target, const Register& reg) {
  const auto holdsResult = [&](const Piece& piece) {
    return piece.location == AbiWord{AbiWord::Kind::Vgpr, reg.index};
  };
  if (abi.isEntryPoint())
    return false;
  switch (reg.file) {
  case RegisterFile::Sgpr: return isCalleeSavedSgpr(abi, target, reg.index);
  case RegisterFile::Vgpr:
    return reg.index >= 40 && reg.index < 256 && reg.index % 16 >= 8 &&
           llvm::none_of(abi.result, holdsResult);
  case RegisterFile::Agpr: return reg.index >= 32 && target.has("gfx90a-insts");
  case RegisterFile::FlatScratch:
  case RegisterFile::XnackMask:
  case RegisterFile::Ttmp:
  case RegisterFile::Tba:
  case RegisterFile::Tma: return true;
  default: return false;
  }
}

} // namespace wavecheck
