#include "verify/static/memory_model/policies.h"

#include "semantics/isa/opcode.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck::memory_model {
namespace {

using llvm::StringRef;

/// GFX12 has a temporal hint in the low three bits of a policy, and a scope in the next two.
constexpr unsigned hintMask = 7;
constexpr unsigned scopeShift = 3;

/// A policy has the bits of the intrinsics' last operand.
struct Request {
  ExecutionUnit unit;
  MemoryClass kind;
  unsigned policy;
};

/// Without the bits that the processor lacks, and the one by which an atomic returns a value.
unsigned meaningfulBits(const Target& target, MemoryClass kind) {
  const unsigned bits = target.generation >= Generation::Gfx12   ? 31
                        : target.generation >= Generation::Gfx10 ? 7
                        : target.has("gfx940-insts")             ? 19
                                                                 : 3;
  return kind == MemoryClass::Atomic ? bits & ~1U : bits;
}

std::optional<Request> requestOf(const llvm::IntrinsicInst& call, const Target& target) {
  const StringRef name = call.getCalledFunction()->getName();
  const bool isImage = name.starts_with("llvm.amdgcn.image.");
  const bool isShared = name.starts_with("llvm.amdgcn.cluster.load.");
  const bool isToLds =
      name.starts_with("llvm.amdgcn.global.load.lds") || name.starts_with("llvm.amdgcn.load.to.lds");
  const bool isGlobal =
      isShared || isToLds || name.contains(".async.to.lds") || name.contains(".async.from.lds");
  if (isImage ? name.contains(".bvh") || name.contains(".get")
              : !isGlobal && !name.contains("buffer.load") && !name.contains("buffer.store") &&
                    !name.contains("buffer.atomic"))
    return std::nullopt;
  const auto* policy =
      call.arg_empty() ? nullptr : llvm::dyn_cast<llvm::ConstantInt>(call.args().end()[isShared ? -2 : -1]);
  if (!policy)
    return std::nullopt;
  const MemoryClass kind = name.contains(".store")                               ? MemoryClass::Store
                           : name.contains(".atomic") && !name.contains(".load") ? MemoryClass::Atomic
                                                                                 : MemoryClass::Load;
  const bool isFat = isToLds && call.getArgOperand(0)->getType()->getPointerAddressSpace() ==
                                    llvm::AMDGPUAS::BUFFER_FAT_POINTER;
  const ExecutionUnit unit = isImage                       ? ExecutionUnit::Image
                             : isFat                       ? ExecutionUnit::Buffer
                             : isGlobal                    ? ExecutionUnit::Global
                             : name.contains(".s.buffer.") ? ExecutionUnit::Smem
                                                           : ExecutionUnit::Buffer;
  return Request{unit, kind, unsigned(policy->getZExtValue()) & meaningfulBits(target, kind)};
}

unsigned temporalHint(const Modifier& hint) {
  if (!hint.values.empty())
    return hint.values.front();
  const auto [kind, name] = StringRef(hint.text).substr(StringRef("TH_").size()).split('_');
  if (kind == "ATOMIC")
    return (name.contains("NT") ? 2 : 0) | (name.contains("CASCADE") ? 4 : 0);
  return llvm::StringSwitch<unsigned>(name)
      .Case("NT", 1)
      .Case("HT", 2)
      .Cases({"LU", "WB", "RT_WB", "BYPASS"}, 3)
      .Case("NT_RT", 4)
      .Case("RT_NT", 5)
      .Case("NT_HT", 6)
      .Case("NT_WB", 7)
      .Default(0);
}

unsigned policyOf(const Instruction& instruction) {
  unsigned policy = 0;
  for (const Modifier& modifier : instruction.modifiers)
    policy |= modifier.name == "th"
                  ? temporalHint(modifier)
                  : llvm::StringSwitch<unsigned>(modifier.name == "scope" ? modifier.text : modifier.name)
                        .Cases({"glc", "sc0"}, 1)
                        .Cases({"slc", "nt"}, 2)
                        .Case("dlc", 4)
                        .Case("sc1", 16)
                        .Case("SCOPE_SE", 1 << scopeShift)
                        .Case("SCOPE_DEV", 2 << scopeShift)
                        .Case("SCOPE_SYS", 3 << scopeShift)
                        .Default(0);
  return policy;
}

/// A line of inline assembly with a number for each operand, which is enough to read its modifiers.
std::string withoutOperands(StringRef line) {
  std::string text;
  for (; line.contains('$'); text += '0') {
    const auto [before, after] = line.split('$');
    text += before;
    line = after.starts_with("{") ? after.split('}').second : after.drop_while(llvm::isDigit);
  }
  return text + line.str();
}

std::vector<Request> requestsOf(const llvm::CallBase& call, const Target& target) {
  std::vector<Request> requests;
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
    if (const std::optional<Request> request = requestOf(*intrinsic, target))
      requests.push_back(*request);
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  for (const StringRef line : llvm::split(assembly ? StringRef(assembly->getAsmString()) : "", '\n')) {
    if (line.trim().empty())
      continue;
    try {
      const Instruction asked = readInstruction(withoutOperands(line));
      if (const Opcode* opcode = findOpcode(asked.mnemonic); opcode && opcode->memory != MemoryClass::None)
        requests.push_back(
            {opcode->unit, opcode->memory, policyOf(asked) & meaningfulBits(target, opcode->memory)});
    } catch (const InputError&) {
      continue; // It is a comment, or else the comparison refuses it.
    }
  }
  return requests;
}

/// A volatile access is given more than it asks for.
bool meets(const Instruction& instruction, const Request& request, const Target& target) {
  const unsigned made = policyOf(instruction) & meaningfulBits(target, request.kind);
  if (target.generation < Generation::Gfx12)
    return (request.policy & ~made) == 0;
  const unsigned hint = request.policy & hintMask;
  return (hint == 0 || hint == (made & hintMask)) && made >> scopeShift >= request.policy >> scopeShift;
}

/// Whether the form of the source shows that no pass can remove the call, or change its policy.
bool isSurelyMade(const llvm::CallBase& call) {
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
      assembly && !assembly->hasSideEffects())
    return false;
  const auto shows = [&](const llvm::User* user) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    return llvm::cast<llvm::Instruction>(user)->getParent() == call.getParent() &&
           (llvm::isa<llvm::ReturnInst>(user) ||
            (store && store->getPointerAddressSpace() == llvm::AMDGPUAS::GLOBAL_ADDRESS &&
             llvm::isa<llvm::Argument>(store->getPointerOperand())));
  };
  return call.getParent()->isEntryBlock() && !call.hasMetadata(llvm::LLVMContext::MD_nontemporal) &&
         !llvm::isa<llvm::UnreachableInst>(call.getParent()->getTerminator()) &&
         (call.mayWriteToMemory() || llvm::any_of(call.users(), shows));
}

/// Whether the compiler may know that no other wave writes what this reads, or reads what it writes.
bool mayBeNonVolatile(const llvm::Instruction& instruction, MemoryClass kind) {
  if (llvm::isa<llvm::AllocaInst>(instruction) || llvm::isa<llvm::CallBase>(instruction))
    return instruction.mayReadOrWriteMemory() || instruction.getType()->isPointerTy();
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (!load || kind != MemoryClass::Load)
    return false;
  const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand());
  const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
  return load->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
         llvm::AMDGPU::isConstantAddressSpace(load->getPointerAddressSpace()) || !argument ||
         argument->hasNoAliasAttr();
}

/// Fences pass over the cache lines that an access with `nv` fills (CDNA 5 guide, 4.1.2).
void checkNonVolatile(const llvm::Function& source, const MachineFunction& code, StaticReport& report) {
  for (const Instruction& made : code.instructions) {
    if (!made.modifier("nv"))
      continue;
    const Opcode& opcode = opcodeOf(made.mnemonic);
    if (opcode.unit == ExecutionUnit::Scratch || opcode.unit == ExecutionUnit::Smem ||
        opcode.memory == MemoryClass::Cache)
      continue;
    const auto explains = [&](const llvm::Instruction& each) {
      return mayBeNonVolatile(each, opcode.memory);
    };
    // A kernel also loads its arguments.
    const bool isKernel = source.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
    if ((isKernel && opcode.memory == MemoryClass::Load) ||
        llvm::any_of(llvm::instructions(source), explains)) {
      report.assume("cache-policies");
      continue;
    }
    return report.faults.push_back(
        {.check = "memory-model",
         .rule = "non-volatile",
         .source = "CDNA 5 guide, 4.1.2",
         .message = cite(placeOf(made)) + " hides memory that may be shared from fences",
         .fix = "no `nv`",
         .second = placeOf(made)});
  }
}

void checkRequest(const llvm::CallBase& call, const Request& request, const MachineFunction* code,
                  const Target& target, StaticReport& report) {
  const Instruction* lacking = nullptr;
  bool isMet = false;
  for (const Instruction& made : code ? llvm::ArrayRef(code->instructions) : llvm::ArrayRef<Instruction>()) {
    const Opcode& opcode = opcodeOf(made.mnemonic);
    // A scalar load becomes a vector one where its operands differ between lanes.
    const bool fits = request.unit == ExecutionUnit::Smem
                          ? opcode.unit == ExecutionUnit::Smem || opcode.unit == ExecutionUnit::Buffer
                          : opcode.unit == request.unit;
    if (!fits || opcode.memory != request.kind)
      continue;
    if (meets(made, request, target))
      isMet = true;
    else if (!lacking)
      lacking = &made;
  }
  if (lacking && !isMet && isSurelyMade(call))
    return report.faults.push_back(
        {.check = "memory-model",
         .rule = "cache-policy",
         .source = "IntrinsicsAMDGPU.td",
         .message = "no instruction such as " + cite(placeOf(*lacking)) + " has the cache policy " +
                    std::to_string(request.policy) + " that " +
                    (call.isInlineAsm() ? "inline assembly" : call.getCalledFunction()->getName().str()) +
                    " is given",
         .fix = "the modifiers of that policy",
         .second = placeOf(*lacking)});
  if (lacking)
    report.obstacle = "a cache policy could not be tied to its instruction";
  if (lacking || !code)
    report.assume("cache-policies");
}

} // namespace

void checkCachePolicies(const llvm::Function& source, const MachineFunction* code, const Target& target,
                        StaticReport& report) {
  if (code)
    checkNonVolatile(source, *code, report);
  const size_t earlier = report.faults.size();
  for (const llvm::Instruction& instruction : llvm::instructions(source))
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      for (const Request& request : requestsOf(*call, target))
        if (request.policy != 0 && report.faults.size() == earlier)
          checkRequest(*call, request, code, target, report);
}

} // namespace wavecheck::memory_model
