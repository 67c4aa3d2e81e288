// What a wave starts with: the registers that are enabled, and the float modes.

#include "codegen/abi/abi.h"
#include "codegen/target/cdna5.h"
#include "codegen/target/group_sizes.h"
#include "codegen/target/release.h"
#include "verify/static/launch/rules.h"
#include "verify/static/launch/source_facts.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace wavecheck::launch {
namespace {

using std::to_string;
namespace intrinsic = llvm::Intrinsic;

constexpr Rule inputRule{"input-disabled", "Initial Kernel Execution State"};
constexpr Rule userSgprRule{"user-sgpr-count", "compute_pgm_rsrc2"};
constexpr Rule groupSizeRule{"work-group-size", "Code Object Metadata, Kernel Metadata Map"};
constexpr Rule modeRule{"float-mode", "compute_pgm_rsrc1"};

bool isOff(const Stated& flag) { return flag && flag->value == 0; }

/// An attribute by which the source promises not to use an input.
bool doesWithout(const llvm::Function* source, const std::string& input) {
  return source && source->hasFnAttribute("amdgpu-no-" + input);
}

bool isAlwaysZero(const llvm::Function& source, unsigned axis) {
  const llvm::MDNode* shape = source.getMetadata("reqd_work_group_size");
  if (!shape || shape->getNumOperands() != 3)
    return groupSizesOf(source).most == 1;
  const auto* size = llvm::mdconst::dyn_extract<llvm::ConstantInt>(shape->getOperand(axis));
  return size && size->isOne();
}

void checkIntrinsic(const EntryPoint& entry, const llvm::IntrinsicInst& call) {
  const Declaration& declared = entry.declared;
  const llvm::Function& source = *entry.subject.source;
  auto require = [&](const Stated& setting, int64_t least, const std::string& input) {
    if (setting && setting->value < least && !doesWithout(&source, input) && isNeeded(call))
      entry.fault(inputRule,
                  "the source uses " + intrinsic::getBaseName(call.getIntrinsicID()).str() + ", but " +
                      setting->text(),
                  "it set to " + to_string(least));
  };
  auto requireItemId = [&](unsigned axis) {
    if (!isAlwaysZero(source, axis))
      require(declared.workItemIds, axis, std::string("workitem-id-") + "xyz"[axis]);
  };
  switch (call.getIntrinsicID()) {
  case intrinsic::amdgcn_workgroup_id_x: return require(declared.workGroupIds[0], 1, "workgroup-id-x");
  case intrinsic::amdgcn_workgroup_id_y: return require(declared.workGroupIds[1], 1, "workgroup-id-y");
  case intrinsic::amdgcn_workgroup_id_z: return require(declared.workGroupIds[2], 1, "workgroup-id-z");
  case intrinsic::amdgcn_cluster_id_y: return require(declared.workGroupIds[1], 1, "cluster-id-y");
  case intrinsic::amdgcn_cluster_id_z: return require(declared.workGroupIds[2], 1, "cluster-id-z");
  case intrinsic::amdgcn_workitem_id_y: return requireItemId(1);
  case intrinsic::amdgcn_workitem_id_z: return requireItemId(2);
  case intrinsic::amdgcn_dispatch_ptr:
    return require(declared.input(UserInput::DispatchPointer), 1, "dispatch-ptr");
  case intrinsic::amdgcn_dispatch_id: return require(declared.input(UserInput::DispatchId), 1, "dispatch-id");
  case intrinsic::amdgcn_implicitarg_ptr:
    if (source.getFnAttribute("amdgpu-implicitarg-num-bytes").getValueAsString() != "0")
      require(declared.input(UserInput::KernargPointer), 1, "implicitarg-ptr");
    return;
  case intrinsic::amdgcn_queue_ptr:
    if (hasChange(entry.subject.target, Change::QueuePointerInEveryCodeObject))
      require(declared.input(UserInput::QueuePointer), 1, "queue-ptr");
    return;
  default: return;
  }
}

void checkKernelSource(const EntryPoint& entry, const llvm::Function& source) {
  for (const llvm::Function* function : withCallees(source))
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
        checkIntrinsic(entry, *call);
  const Stated& pointer = entry.declared.input(UserInput::KernargPointer);
  if (isOff(pointer) && entry.declared.preloadedWords == 0)
    for (const llvm::Argument& argument : source.args())
      if (!argument.getType()->isEmptyTy() && isNeeded(argument))
        entry.fault(inputRule, "the source uses its arguments, but " + pointer->text(), "it set to 1");
  // The runtime refuses larger groups by this number, and the code may count on that.
  const Stated largest = settingIn(entry.code.function, "metadata.max_flat_workgroup_size");
  if (largest && largest->value > groupSizesOf(source).most)
    entry.fault(groupSizeRule,
                "the source is for groups of up to " + to_string(groupSizesOf(source).most) +
                    " work-items, but " + largest->text(),
                "it set to " + to_string(groupSizesOf(source).most));
}

/// PAL is told only how many user SGPRs there are. What they hold follows from the source.
void checkUserSgprsForPal(const EntryPoint& entry, const llvm::Function& source) {
  const Declared& count = *entry.declared.userSgprs;
  for (const auto& [special, reg] : describeAbi(source, entry.subject.target, entry.code.function).specials)
    if (reg.file == RegisterFile::Sgpr &&
        (special == Special::WorkGroupX
             ? reg.index != count.value
             : special == Special::KernargPointer && reg.index + reg.count > count.value))
      entry.fault(userSgprRule,
                  "the source's inputs take other SGPRs than the launch fills, since " + count.text(),
                  "the number that its inputs take", {}, Verdict::Inconclusive);
}

/// The kinds of float that the code computes with under MODE.
struct FloatUse {
  Peak single;
  Peak others;
  Peak unsure; ///< A conversion, a comparison or the like, which only some fields of MODE affect.
};

FloatUse floatUseOf(const EntryPoint& entry) {
  FloatUse use;
  for (size_t index = 0; index < entry.code.size(); ++index)
    if (const Description& description = entry.code[index]; description.has(Trait::RoundsFloats))
      (description.has(Trait::Single) ? use.single : use.others).raise(entry.at(index));
    else if (description.has(Trait::ReadsMode))
      use.unsure.raise(entry.at(index));
  return use;
}

/// MODE's field, in which bit 0 keeps denormal inputs and bit 1 denormal results.
std::optional<int64_t> denormalField(llvm::DenormalMode mode) {
  auto isPlain = [](auto kind) {
    return kind == llvm::DenormalMode::IEEE || kind == llvm::DenormalMode::PreserveSign;
  };
  if (!isPlain(mode.Input) || !isPlain(mode.Output))
    return std::nullopt;
  return int64_t(mode.Input == llvm::DenormalMode::IEEE) | int64_t(mode.Output == llvm::DenormalMode::IEEE)
                                                               << 1;
}

std::optional<int64_t> flagOf(const llvm::Function& source, llvm::StringRef attribute, bool otherwise) {
  const llvm::StringRef value = source.getFnAttribute(attribute).getValueAsString();
  return value.empty() ? otherwise : value == "true";
}

} // namespace

void checkInputs(const EntryPoint& entry) {
  const Declaration& declared = entry.declared;
  const llvm::Function* source = entry.subject.source;
  const unsigned enabled = declared.sgprsBefore() + declared.preloadedWords;
  // llc writes a count of 0 for a shader under HSA, which nothing launches.
  if (declared.userSgprs && declared.userSgprs->value < enabled)
    entry.fault(userSgprRule,
                "the inputs that are enabled take " + to_string(enabled) + " SGPRs, but " +
                    declared.userSgprs->text(),
                "it set to " + to_string(enabled), {},
                !source && declared.userSgprs->value == 0 ? Verdict::Inconclusive : Verdict::Miscompile);
  const unsigned mostUserSgprs = isCdna5(entry.subject.target) ? 32 : 16;
  if (enabled > mostUserSgprs)
    entry.fault(userSgprRule,
                "the inputs that are enabled take " + to_string(enabled) + " SGPRs, of which only " +
                    to_string(mostUserSgprs) + " are set",
                "fewer inputs");

  if (source && isKernel(*source) && declared.isPal && declared.userSgprs && hasOwnRegisters(entry))
    checkUserSgprsForPal(entry, *source);
  // A shader's driver enables its inputs.
  if (source ? !isKernel(*source) : !declared.input(UserInput::KernargPointer))
    return;
  if (entry.subject.target.has("architected-sgprs") && !source) {
    const auto& [x, yz] = entry.usage.groupIdRegisters;
    if (x && isOff(declared.workGroupIds[0]))
      entry.fault(inputRule,
                  cite(x) + " reads the work-group id in x, but " + declared.workGroupIds[0]->text(),
                  "it set to 1", x);
    if (yz && isOff(declared.workGroupIds[1]) && isOff(declared.workGroupIds[2]))
      entry.fault(inputRule,
                  cite(yz) + " reads the work-group ids in y and z, but " + declared.workGroupIds[1]->text(),
                  "it set to 1", yz);
  }
  if (source)
    checkKernelSource(entry, *source);
}

void checkFloatMode(const EntryPoint& entry) {
  const Declaration& declared = entry.declared;
  const llvm::Function* source = entry.subject.source;
  if (!source || (declared.isPal && !hasOwnRegisters(entry)))
    return;
  const FloatUse use = floatUseOf(entry);
  auto require = [&](const Peak& sure, const Stated& setting, std::optional<int64_t> wanted) {
    // Other code is run in the mode that it declares, where any difference shows.
    const Peak& user = !sure && declared.isPal ? use.unsure : sure;
    if (!user || !setting || !wanted || setting->value == *wanted)
      return;
    // Code may set the mode for itself before it computes.
    const Peak& write = entry.usage.modeWrite;
    if (write && (write.function != user.function || write.instruction < user.instruction)) {
      // PAL's code is run in the mode of its source, so no value would show that it relies on that.
      if (declared.isPal)
        entry.report.obstacle = "the launch has another float mode than the source";
      return entry.report.assume("launch-settings");
    }
    entry.fault(modeRule, cite(user) + " runs in the mode of the launch, but " + setting->text(),
                "it set to " + to_string(*wanted) + ", as the source has it", user,
                sure ? Verdict::Miscompile : Verdict::Inconclusive);
  };
  require(use.single, declared.roundSingle, 0);
  require(use.others, declared.roundOthers, 0);
  require(use.single, declared.denormalSingle,
          denormalField(source->getDenormalMode(llvm::APFloat::IEEEsingle())));
  require(use.others, declared.denormalOthers,
          denormalField(source->getDenormalMode(llvm::APFloat::IEEEdouble())));
  const Peak& any = use.single ? use.single : use.others;
  const Target& target = entry.subject.target;
  if (target.processor != "generic" || !hasChange(target, Change::NoProcessorStatesNoIeeeMode)) {
    require(any, declared.ieee, flagOf(*source, "amdgpu-ieee", isKernel(*source)));
    require(any, declared.dx10Clamp, flagOf(*source, "amdgpu-dx10-clamp", true));
  } else if (any) {
    entry.report.assume("launch-settings");
  }
  require(use.others, declared.halfOverflow, 0);
}

} // namespace wavecheck::launch
