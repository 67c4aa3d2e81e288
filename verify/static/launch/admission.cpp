// Whether the runtime can find a kernel, start it where its code begins, and let it run to its end.

#include "codegen/read/kernel_descriptor.h"
#include "codegen/target/cdna5.h"
#include "codegen/target/group_sizes.h"
#include "verify/static/launch/rules.h"
#include "verify/static/launch/source_facts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace wavecheck::launch {
namespace {

using std::to_string;

constexpr Rule symbolRule{"kernel-symbol", "Kernel Descriptor"};
constexpr Rule trapRule{"exceptions-enabled", "compute_pgm_rsrc2"};
constexpr Rule capacityRule{"beyond-capacity", "Kernel Descriptor"};
constexpr Rule pixelRule{"pixel-inputs", "AMDPAL"};
constexpr Rule kindRule{"argument-kind", "Code Object Metadata, Kernel Argument Metadata Map"};

void checkSymbols(const EntryPoint& entry, const llvm::Function& source) {
  const MachineFunction& code = entry.code.function;
  const auto& placements = entry.subject.assembly.placements;
  if (const Stated offset = settingIn(code, "kernel_code_entry_byte_offset");
      offset && offset->value != int64_t(kernelHeaderBytes))
    entry.fault(symbolRule, "the code follows its header, but " + offset->text(), "it set to 256");
  const auto kernel = placements.find(code.name), descriptor = placements.find(code.name + ".kd");
  if (kernel == placements.end() ||
      (descriptor == placements.end() && !code.settings.contains("user_sgpr_count")))
    return;
  if (descriptor != placements.end() && !code.settings.contains("metadata.lists_kernels")) {
    entry.report.assume("launch-settings");
    if (!entry.subject.assembly.targetId.empty())
      entry.report.obstacle = "the metadata does not list the entry point";
  }
  if (kernel->second.alignment < 256)
    entry.fault(symbolRule, "the kernel's code is not aligned to 256 bytes", "`.p2align 8` before it");
  if (descriptor != placements.end() && descriptor->second.alignment < kernelDescriptorBytes)
    entry.fault(symbolRule, "the kernel's descriptor is not aligned to 64 bytes", "`.p2align 6` before it");
  if (kernel->second.isLocal && !source.hasLocalLinkage())
    entry.fault(symbolRule, "the kernel's symbol is local, so the runtime cannot find it", "`.globl`");
  if (code.settings.contains("metadata.has_other_name"))
    entry.fault(symbolRule, "the metadata gives the kernel another name, so the runtime cannot find it",
                "the source's name as its `.name`");
  if (code.settings.contains("metadata.lists_kernels") &&
      !code.settings.contains("metadata.kernarg_segment_size"))
    entry.fault(symbolRule, "the metadata does not list the kernel's descriptor",
                "an entry with its `.symbol`");
}

/// `id` begins with the processor. A code object's own id is read without all its features.
bool namesOtherTarget(const EntryPoint& entry, llvm::StringRef id) {
  const Assembly& assembly = entry.subject.assembly;
  const llvm::StringRef stated = llvm::StringRef(assembly.targetId).substr(assembly.targetId.find("gfx"));
  const auto placement = assembly.placements.find(entry.code.function.name);
  const bool isText = placement != assembly.placements.end() && !placement->second.section.empty();
  return !stated.empty() && (isText ? stated != id : stated.split(':').first != id.split(':').first);
}

bool limitsGrid(const llvm::Function& source, llvm::StringRef axisName, int64_t groups) {
  const std::vector<uint32_t> most = numbersIn(source, "amdgpu-max-num-workgroups");
  const size_t axis = llvm::StringRef("xyz").find(axisName);
  return axis >= most.size() || groups < most[axis];
}

bool hasOtherClusters(const EntryPoint& entry, const llvm::Function& source) {
  constexpr uint32_t variable = 1024;
  std::vector<uint32_t> wanted = numbersIn(source, "amdgpu-cluster-dims"), stated;
  if (llvm::is_contained(wanted, 0) || llvm::is_contained(wanted, variable))
    wanted.clear();
  for (const char* axis : {"0", "1", "2"})
    if (const Stated size = settingIn(entry.code.function, std::string("metadata.cluster_dims.") + axis))
      stated.push_back(size->value);
  return isCdna5(entry.subject.target) && stated != wanted;
}

/// The runtime prints from the formats of the metadata, out of a buffer that is a hidden argument.
bool lacksPrintfData(const Settings& settings, const llvm::Function& source) {
  const llvm::NamedMDNode* formats = source.getParent()->getNamedMetadata("llvm.printf.fmts");
  if (!formats)
    return false;
  if (settings.contains("metadata.hidden_global_offset_x.offset") &&
      !settings.contains("metadata.hidden_printf_buffer.offset"))
    return true;
  return llvm::any_of(formats->operands(), [&](const llvm::MDNode* node) {
    const auto* text = node->getNumOperands() == 0
                           ? nullptr
                           : llvm::dyn_cast_if_present<llvm::MDString>(node->getOperand(0));
    return text && !settings.contains("metadata.printf." + text->getString().str());
  });
}

/// Under PAL, the bits of a stage's first resource register that are not modelled.
std::string unusualStageSetting(const EntryPoint& entry) {
  constexpr std::pair<const char*, unsigned> orderBits[] = {
      {"cs", 30}, {"ps", 25}, {"vs", 27}, {"gs", 25}, {"hs", 24}};
  constexpr int64_t privileged = 1 << 20, singleSteps = 1 << 22;
  const Settings& settings = entry.code.function.settings;
  const Stated word = settingIn(entry.code.function, "pal.rsrc1");
  const Stated steps = settingIn(entry.code.function, "pal.debug_mode"),
               order = settingIn(entry.code.function, "pal.mem_ordered");
  if ((word && (word->value & (privileged | singleSteps)) != 0) || (steps && steps->value != 0))
    return "the wave starts in the debugger's or the trap handler's mode";
  const bool lacksBit = word && llvm::any_of(orderBits, [&](const auto& stage) {
                          return settings.contains(std::string("pal.stage.") + stage.first) &&
                                 (word->value >> stage.second & 1) == 0;
                        });
  if (entry.subject.target.generation >= Generation::Gfx10 && (order ? order->value == 0 : lacksBit))
    return "the metadata lets loads return out of order";
  return "";
}

/// What a runtime or the hardware makes of these settings is not modelled, so a proof needs the usual values.
std::string unusualSetting(const EntryPoint& entry, const llvm::Function& source) {
  const Assembly& assembly = entry.subject.assembly;
  if (const auto version = assembly.constants.find(".amdhsa_code_object_version");
      version != assembly.constants.end() && version->second != entry.subject.target.codeObjectVersion)
    return "the code object has another version than the source";
  for (const auto& [key, value] : entry.code.function.settings) {
    llvm::StringRef name = key;
    if (name == ".amdhsa_memory_ordered" && value == 0)
      return "the descriptor lets loads return out of order";
    if (name == ".amdhsa_tg_split" && value != 0 && !entry.subject.target.has("tgsplit"))
      return "the descriptor splits work-groups, whose waves then share no LDS";
    if (name.consume_front("metadata.max_num_workgroups_") && limitsGrid(source, name, value))
      return "the metadata limits the grid more than the source does";
    if (name.consume_front("metadata.target.") && namesOtherTarget(entry, name))
      return "the metadata names another processor, or other features";
    if ((name == "metadata.version.major" && value != 1) ||
        (name == "metadata.version.minor" &&
         value != std::min<int64_t>(entry.subject.target.codeObjectVersion, 5) - 3))
      return "the metadata has another version than the code object";
    if (name == "metadata.has_buffer_in_lds")
      return "the metadata puts a global buffer in LDS";
  }
  if (!entry.code.function.settings.contains("metadata.kernarg_segment_size"))
    return "";
  if (hasOtherClusters(entry, source))
    return "the metadata gives clusters another shape than the source does";
  if (lacksPrintfData(entry.code.function.settings, source))
    return "the metadata lacks a format or the buffer for printf";
  return "";
}

/// IR's arithmetic never traps.
void checkExceptions(const EntryPoint& entry) {
  for (const auto& [name, value] : entry.code.function.settings) {
    const bool isRegister = name == "config.0xb84c" ||
                            (name == "pal.rsrc2" && entry.code.function.settings.contains("pal.compute") &&
                             hasOwnRegisters(entry));
    if (isRegister ? (value >> 24 & 0x7f) != 0
                   : value != 0 && (name.starts_with(".amdhsa_exception_") || name == "enable_exception"))
      entry.fault(trapRule,
                  (isRegister ? "COMPUTE_PGM_RSRC2" : "`" + name + "`") +
                      " makes arithmetic trap, which the source's does not",
                  "no exception enabled");
  }
}

void checkCapacity(const EntryPoint& entry, const llvm::Function& source) {
  const Target& target = entry.subject.target;
  const int64_t capacity = isCdna5(target)                                  ? 320 << 10
                           : target.has("addressablelocalmemorysize163840") ? 160 << 10
                                                                            : 64 << 10;
  if (const Stated size = settingIn(entry.code.function, ".amdhsa_group_segment_fixed_size");
      size && size->value > capacity)
    entry.fault(capacityRule,
                "a work-group can have " + to_string(capacity) + " bytes of LDS, but " + size->text(),
                "less LDS");
  // The field that gives a wave its scratch memory has 13, 15 or 18 bits, for blocks of 1024 or 256 bytes.
  const int64_t scratch = (target.generation >= Generation::Gfx12 ? 256 << 18 : 256 << 15) / target.waveSize;
  if (const Stated size = settingIn(entry.code.function, ".amdhsa_private_segment_fixed_size");
      size && size->value >= scratch)
    entry.fault(capacityRule,
                "a lane has less than " + to_string(scratch) + " bytes of scratch memory, but " +
                    size->text(),
                "a smaller stack");
  if (const Stated uniform = settingIn(entry.code.function, "metadata.uniform_work_group_size");
      uniform && uniform->value != 0)
    if (const llvm::Attribute promise = source.getFnAttribute("uniform-work-group-size");
        !promise.isValid() || promise.getValueAsString() == "false")
      entry.fault(capacityRule, "the source allows a last group that is not full, but " + uniform->text(),
                  "it set to 0");
  const llvm::MDNode* shape = source.getMetadata("reqd_work_group_size");
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const Stated size =
            settingIn(entry.code.function, "metadata.reqd_workgroup_size." + to_string(axis))) {
      const auto* wanted = shape && axis < shape->getNumOperands()
                               ? llvm::mdconst::dyn_extract<llvm::ConstantInt>(shape->getOperand(axis))
                               : nullptr;
      if (!wanted || !wanted->equalsInt(size->value))
        entry.fault(capacityRule, size->text() + ", which the source does not ask for", "the source's sizes");
    }
  const Stated items = settingIn(entry.code.function, "metadata.max_flat_workgroup_size");
  if (!items || items->value <= 0)
    return;
  if (const int64_t wanted = groupSizesOf(source).most;
      items->value < wanted && !source.hasMetadata("reqd_work_group_size"))
    entry.fault(capacityRule,
                "the source is for groups of up to " + to_string(wanted) + " work-items, but " +
                    items->text(),
                "it set to " + to_string(wanted));
  // A group's waves share four SIMDs. A compiler may ask for more than fits if the code, or a callee, needs
  // it.
  const Stated& vgprs = entry.declared.vgprs;
  const int64_t file = isCdna5(target)                          ? 1024
                       : target.generation >= Generation::Gfx10 ? 1536 * 32 / target.waveSize
                       : target.has("gfx90a-insts")             ? 512
                                                                : 256;
  const int64_t each = file / int64_t(llvm::divideCeil(items->value, 4 * target.waveSize));
  if (vgprs && vgprs->value > each && !entry.usage.callsUnknownCode)
    entry.fault(capacityRule,
                "a wave of a group of " + to_string(items->value) + " work-items can have " +
                    to_string(each) + " VGPRs, but " + vgprs->text(),
                "fewer VGPRs, or smaller groups", {}, Verdict::Inconclusive);
}

/// Which of the inputs get their values is a matter for the comparison.
void checkPixelInputs(const EntryPoint& entry, const llvm::Function& source) {
  const MachineFunction& code = entry.code.function;
  const bool isPal = entry.declared.isPal;
  const Stated enabled = settingIn(code, isPal ? "pal.ps_input_ena" : "config.0x286cc");
  if (!enabled || (isPal && !hasOwnRegisters(entry)))
    return;
  const Stated placed = settingIn(code, isPal ? "pal.ps_input_addr" : "config.0x286d0");
  const auto initial = int64_t(source.getFnAttributeAsParsedInteger("InitialPSInputAddr"));
  if ((enabled->value & 0x7f) == 0 && (initial & 0x7f) == 0)
    entry.fault(pixelRule, "SPI_PS_INPUT_ENA enables no interpolation, so the hardware hangs",
                "one of its first seven bits set");
  if (isPal && placed && (placed->value & ~initial) != (enabled->value & ~initial))
    entry.fault(pixelRule, "SPI_PS_INPUT_ADDR and SPI_PS_INPUT_ENA differ, which moves the inputs' registers",
                "one value in both", {}, Verdict::Inconclusive);
}

bool readsHiddenArguments(const llvm::Function& source) {
  const llvm::Function* reader = source.getParent()->getFunction("llvm.amdgcn.implicitarg.ptr");
  if (!reader || source.hasFnAttribute("amdgpu-no-implicitarg-ptr") ||
      source.hasFnAttribute("amdgpu-implicitarg-num-bytes"))
    return false;
  const auto functions = withCallees(source);
  return llvm::any_of(reader->users(), [&](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::Instruction>(user);
    return call && llvm::is_contained(functions, call->getFunction());
  });
}

/// The runtime starts some kernels by itself, and PAL starts a shader at the stage under which it is listed.
void checkRole(const EntryPoint& entry, const llvm::Function& source) {
  using namespace llvm::CallingConv;
  const Settings& settings = entry.code.function.settings;
  for (const std::string kind : {"init", "fini"})
    if (settings.contains("metadata.kernarg_segment_size") &&
        settings.contains("metadata.kind." + kind) != source.hasFnAttribute("device-" + kind))
      entry.fault(symbolRule,
                  "the metadata and the source disagree on whether the kernel's kind is `" + kind + "`",
                  "the source's `.kind`");
  constexpr std::pair<ID, const char*> stages[] = {
      {AMDGPU_CS, ".cs"}, {AMDGPU_KERNEL, ".cs"}, {AMDGPU_PS, ".ps"}, {AMDGPU_VS, ".vs"},
      {AMDGPU_GS, ".gs"}, {AMDGPU_HS, ".hs"},     {AMDGPU_ES, ".es"}, {AMDGPU_LS, ".ls"}};
  const auto isListed = [&](const auto& stage) {
    return settings.contains(std::string("pal.stage") + stage.second);
  };
  for (const auto& stage : stages)
    if (stage.first == source.getCallingConv() && !isListed(stage) && llvm::any_of(stages, isListed))
      entry.fault(symbolRule, "the metadata lists it as another stage's entry point",
                  std::string("an entry under `") + stage.second + "`");
}

/// The runtime orders launches, and keeps copies of a buffer, by what the metadata says a kernel does to it.
void checkArgumentAccess(const EntryPoint& entry, const llvm::Argument& argument) {
  const std::string number = to_string(argument.getArgNo());
  for (const bool writes : {true, false}) {
    const std::string claim = writes ? "read_only" : "write_only";
    if (!argument.getType()->isPointerTy() ||
        !entry.code.function.settings.contains(
            (llvm::Twine("metadata.args.") + number + "." + claim).str()) ||
        argument.getParent()->hasMetadata("kernel_arg_access_qual") ||
        (writes ? argument.onlyReadsMemory() : argument.hasAttribute(llvm::Attribute::WriteOnly)))
      continue;
    const auto belies = [&](const llvm::Instruction& access) {
      const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
      return pointer && llvm::getUnderlyingObject(pointer) == &argument &&
             (writes ? llvm::isa<llvm::StoreInst>(access)
                     : llvm::isa<llvm::LoadInst>(access) && isNeeded(access));
    };
    if (llvm::any_of(llvm::instructions(*argument.getParent()), belies))
      entry.fault(kindRule,
                  (llvm::Twine("the source ") + (writes ? "writes" : "reads") + " through argument " +
                   number + ", but the metadata calls it `" + claim + "`")
                      .str(),
                  "no such access in its entry");
    else
      entry.report.assume("launch-settings");
  }
}

/// The runtime fills in only what the metadata lists, and by its kind.
void checkArgumentKinds(const EntryPoint& entry, const llvm::Function& source) {
  constexpr unsigned ldsSpace = 3;
  const Settings& settings = entry.code.function.settings;
  for (const llvm::Argument& argument : source.args()) {
    const std::string key = "metadata.args." + to_string(argument.getArgNo());
    checkArgumentAccess(entry, argument);
    const bool isLds = argument.getType()->isPointerTy() &&
                       argument.getType()->getPointerAddressSpace() == ldsSpace && !argument.hasByRefAttr();
    if (settings.contains(key + ".offset") && settings.contains(key + ".is_lds") != isLds)
      entry.fault(kindRule,
                  "argument " + to_string(argument.getArgNo()) + (isLds ? " points" : " does not point") +
                      " to LDS, but the metadata says otherwise",
                  "`dynamic_shared_pointer` for such pointers alone");
    if (const Stated given = settingIn(entry.code.function, key + ".pointee_align");
        given && isLds && uint64_t(given->value) < argument.getParamAlign().valueOrOne().value())
      entry.fault(kindRule, "the source needs more alignment in LDS, but " + given->text(),
                  "the argument's `align`");
    // OpenCL's images, samplers, pipes and queues have kinds of their own, which follow from this metadata.
    const bool isBuffer = argument.getType()->isPointerTy() && !isLds && !argument.hasByRefAttr();
    const bool isFatPointer = isBuffer && source.getDataLayout().getTypeSizeInBits(argument.getType()) > 128;
    if (settings.contains(key + ".offset") && !isLds && !isFatPointer &&
        !source.hasMetadata("kernel_arg_base_type") && !source.hasMetadata("kernel_arg_type_qual") &&
        !settings.contains(key + (isBuffer ? ".is_buffer" : ".is_value")))
      entry.fault(kindRule,
                  "the metadata gives argument " + to_string(argument.getArgNo()) +
                      " another kind than its type has",
                  isBuffer ? "`global_buffer`" : "`by_value`");
  }
  const bool isAnyListed = llvm::any_of(settings, [](const auto& setting) {
    return setting.first.starts_with("metadata.hidden_block_count") ||
           setting.first.starts_with("metadata.hidden_group_size");
  });
  // Up to release 18, llc itself infers which of them a kernel does without.
  if (!(isAnyListed || (settings.contains("metadata.kernarg_segment_size") &&
                        entry.subject.target.codeObjectVersion >= 5 && readsHiddenArguments(source))) ||
      entry.subject.target.llvmRelease <= 18)
    return;
  const auto require = [&](const std::string& kind) {
    if (!settings.contains("metadata.hidden_" + kind + ".offset"))
      entry.fault(kindRule, "the source may read hidden_" + kind + ", but the metadata does not list it",
                  "an entry for it");
  };
  for (const std::string kind : {"block_count_", "group_size_", "remainder_", "global_offset_"})
    for (const char axis : {'x', 'y', 'z'})
      require(kind + axis);
  require("grid_dims");
  constexpr std::pair<const char*, const char*> optional[] = {
      {"hostcall_buffer", "amdgpu-no-hostcall-ptr"}, {"multigrid_sync_arg", "amdgpu-no-multigrid-sync-arg"},
      {"queue_ptr", "amdgpu-no-queue-ptr"},          {"heap_v1", "amdgpu-no-heap-ptr"},
      {"default_queue", "amdgpu-no-default-queue"},  {"completion_action", "amdgpu-no-completion-action"}};
  for (const auto& [kind, attribute] : optional)
    if (!source.hasFnAttribute(attribute))
      require(kind);
  if (entry.subject.target.generation < Generation::Gfx9)
    for (const char* kind : {"private_base", "shared_base"})
      require(kind);
}

} // namespace

void checkAdmission(const EntryPoint& entry) {
  const llvm::Function* source = entry.subject.source;
  if (!source)
    return;
  checkExceptions(entry);
  checkRole(entry, *source);
  if (source->getCallingConv() == llvm::CallingConv::AMDGPU_PS)
    checkPixelInputs(entry, *source);
  if (std::string unusual = unusualStageSetting(entry); !unusual.empty())
    entry.report.obstacle = std::move(unusual);
  if (!isKernel(*source))
    return;
  checkSymbols(entry, *source);
  checkCapacity(entry, *source);
  if (std::string unusual = unusualSetting(entry, *source); !unusual.empty())
    entry.report.obstacle = std::move(unusual);
  checkArgumentKinds(entry, *source);
}

} // namespace wavecheck::launch
