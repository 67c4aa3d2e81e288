#include "verify/static/hazards/linked_code.h"

#include "codegen/target/cdna5.h"
#include "semantics/isa/blocks.h"
#include "semantics/isa/constants.h"
#include "support/errors.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/ADT/bit.h>

namespace wavecheck::hazards {
namespace {

using llvm::StringRef;

uint16_t withCount(uint16_t dependencies, uint16_t field, uint64_t count) {
  return (dependencies & ~field) | (count << llvm::countr_zero(field) & field);
}

uint16_t withCount(uint16_t dependencies, Dependency counter, const Modifier* count) {
  // The assembler takes a count that is left out to be 0.
  return withCount(dependencies, static_cast<uint16_t>(counter),
                   count && !count->values.empty() ? count->values[0] : 0);
}

uint16_t dependenciesNamedBy(const Instruction& wait) {
  uint16_t dependencies = 0xffff;
  for (const Operand& operand : wait.operands) {
    if (operand.kind == Operand::Kind::Integer)
      return operand.integer;
    uint16_t field = llvm::StringSwitch<uint16_t>(operand.name)
                         .Case("depctr_sa_sdst", static_cast<uint16_t>(Dependency::SaluWrite))
                         .Case("depctr_va_vcc", static_cast<uint16_t>(Dependency::ValuVccWrite))
                         .Case("depctr_vm_vsrc", static_cast<uint16_t>(Dependency::MemorySource))
                         .Case("depctr_va_sdst", static_cast<uint16_t>(Dependency::ValuSgprWrite))
                         .Case("depctr_va_vdst", static_cast<uint16_t>(Dependency::ValuVgprWrite))
                         .Case("depctr_hold_cnt", 0x80)
                         .Case("depctr_va_ssrc", 0x100)
                         .Default(0);
    uint64_t count = 0;
    if (field == 0 || operand.arguments.size() != 1 ||
        !llvm::to_integer(StringRef(operand.arguments[0]).trim(), count))
      throw Unsupported("the operand of `" + wait.text + "`");
    dependencies = withCount(dependencies, field, count);
  }
  return dependencies;
}

uint16_t dependenciesOf(const Site& site, Generation generation) {
  const Instruction& instruction = *site.instruction;
  if (site.has(Trait::DependencyWait))
    return dependenciesNamedBy(instruction);
  if (site.unit != ExecutionUnit::LdsDirect)
    return 0xffff;
  if (generation < Generation::Gfx12)
    return withCount(0xffff, Dependency::ValuVgprWrite, instruction.modifier("wait_vdst"));
  return withCount(withCount(0xffff, Dependency::ValuVgprWrite, instruction.modifier("wait_va_vdst")),
                   Dependency::MemorySource, instruction.modifier("wait_vm_vsrc"));
}

unsigned waitStatesOf(const Site& site, Generation generation) {
  if (!site.has(Trait::Nop) || site.unit != ExecutionUnit::Salu)
    return 1;
  const std::vector<Operand>& operands = site.instruction->operands;
  if (operands.empty())
    return 1;
  return (operands[0].integer & (generation < Generation::Gfx8 ? 7 : 15)) + 1;
}

/// From the tables of matrix opcodes in the CDNA guides.
unsigned passesOf(const Site& site, const Target& target) {
  const MatrixShape& shape = site.matrix;
  if (shape.input == "f64")
    return shape.m == 4 ? 4 : target.has("gfx950-insts") ? 16 : 8;
  constexpr unsigned lanes = 64;
  bool isOneBlock = !site.writes.empty() && site.writes[0].reg.count * lanes == shape.m * shape.n;
  auto isEightBits = [&](std::string_view format) {
    const Modifier* modifier = site.instruction->modifier(format);
    return !modifier || modifier->values.empty() || modifier->values[0] < 2;
  };
  bool isSlow = !target.has("gfx940-insts") || !isOneBlock || shape.input == "f32" ||
                (shape.input == "f8f6f4" && (isEightBits("cbsz") || isEightBits("blgp")));
  return isSlow ? shape.m / 2 : shape.m / 4;
}

/// For how many later VALUs one of gfx1250's matrix instructions runs on, by LLVM's tables.
unsigned overlapOf(const Site& site) {
  const auto isEightBits = [&](std::string_view format) {
    const Modifier* modifier = site.instruction->modifier(format);
    return !modifier || (modifier->values.empty() ? modifier->text.ends_with('8') : modifier->values[0] < 2);
  };
  const bool isSlow =
      site.matrix.input == "iu8" ||
      (site.matrix.input == "f8f6f4" && (isEightBits("matrix_a_fmt") || isEightBits("matrix_b_fmt")));
  return (isSlow ? 8 : 4) / (site.has(Trait::Sparse) ? 2 : 1);
}

/// Whether it calls a place inside its own function, or takes the address of one other than for a long
/// branch. The graph has no edge for that, so the code there would pass for unreached.
bool namesInnerLabel(const Site& site, const MachineFunction& code) {
  if (site.branching != Branching::None && site.branching != Branching::Call)
    return false;
  return llvm::any_of(site.instruction->operands, [&](const Operand& operand) {
    if (operand.kind != Operand::Kind::Symbol || !operand.base.empty())
      return false;
    auto label = code.labels.find(operand.name);
    return label != code.labels.end() && label->second != 0 && label->second < code.instructions.size();
  });
}

/// Code that is written by hand may keep its return address in any pair of SGPRs.
void markReturnsFrom(const Site& call, llvm::MutableArrayRef<Site> callee) {
  if (call.branching != Branching::Call || call.writes.empty())
    return;
  for (Site& site : callee)
    if (site.branching == Branching::SetPc && site.leaves() && !site.reads.empty() &&
        site.reads[0].reg == call.writes[0].reg)
      site.isReturn = true;
}

} // namespace

bool Site::releasesVgprs() const {
  if (!has(Trait::Message) || !writes.empty() || instruction->operands.size() != 1)
    return false;
  const Operand& message = instruction->operands[0];
  if (message.arguments.empty())
    return message.kind == Operand::Kind::Integer && message.integer == releaseMessage;
  return llvm::is_contained({"MSG_DEALLOC_VGPRS", "3"}, StringRef(message.arguments[0]).trim());
}

HardwareField Site::hardwareField() const {
  HardwareField field;
  if (instruction->operands.empty())
    return field;
  const Operand& operand =
      has(Trait::SetRegister) ? instruction->operands.front() : instruction->operands.back();
  auto bits = static_cast<unsigned>(operand.integer);
  unsigned number = bits & 63;
  if (operand.arguments.empty()) {
    field = {.offset = bits >> 6 & 31, .width = (bits >> 11 & 31) + 1};
  } else if (StringRef name = StringRef(operand.arguments[0]).trim(); !llvm::to_integer(name, number)) {
    name.consume_front("HW_REG_");
    name.consume_front("WAVE_");
    field.name = name;
  }
  if (operand.arguments.size() == 3) {
    llvm::to_integer(StringRef(operand.arguments[1]).trim(), field.offset);
    llvm::to_integer(StringRef(operand.arguments[2]).trim(), field.width);
  }
  // Only GFX12's rules ask about the fourth, so it has its name of that generation.
  constexpr std::array names{"0", "MODE", "STATUS", "TRAPSTS", "STATE_PRIV"};
  if (field.name.empty())
    field.name = number < names.size() ? names[number] : std::to_string(number);
  return field;
}

unsigned Site::clauseLength() const {
  constexpr unsigned lengthField = 63;
  return (instruction->operands.empty() ? 0 : instruction->operands[0].integer & lengthField) + 1;
}

std::optional<uint64_t> literalOf(const Operand& operand) {
  if (operand.kind != Operand::Kind::Integer && operand.kind != Operand::Kind::Float)
    return std::nullopt;
  std::optional<EncodedConstant> constant = encodeConstant(operand, OperandType::F32, Generation::Gfx11);
  return constant && constant->literal ? std::optional(constant->bits) : std::nullopt;
}

LinkedCode::LinkedCode(const Assembly& assembly, const MachineFunction& root, const Target& processor,
                       std::optional<bool> isCalled, CalleeDepth depth)
    : target(processor) {
  constexpr unsigned leftOut = ~0U;
  append(assembly, root, isCalled);
  size_t room = depth == CalleeDepth::All ? SIZE_MAX : 1024 + 4 * sites.size();
  llvm::SmallDenseMap<const MachineFunction*, unsigned> numbers{{&root, 0}};
  const auto link = [&](SiteIndex call, const MachineFunction& callee) {
    const size_t size = callee.instructions.size();
    const size_t cost = sites[call].function == 0 || numbers.contains(&callee) ? 0 : size;
    isCutShort |= cost > room;
    if (size == 0 || cost > room) {
      sites[call].callsUnknown = true;
      return;
    }
    room -= cost;
    const auto [known, isNew] = numbers.try_emplace(&callee, functions.size());
    if (isNew && appendCallee(assembly, callee))
      markReturnsFrom(sites[call], llvm::MutableArrayRef(sites).drop_front(functions.back().begin));
    else if (isNew)
      known->second = leftOut;
    if (known->second == leftOut)
      sites[call].callsUnfollowed = true;
    else
      sites[call].callees.push_back(functions[known->second].begin);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): linking adds functions.
  for (size_t caller = 0; caller < functions.size(); ++caller)
    for (const auto& [index, callees] : std::exchange(functions[caller].calls, {})) {
      const SiteIndex call = functions[caller].begin + index;
      sites[call].callsUnknown = callees.hasOthers;
      for (const MachineFunction* callee : callees.known)
        link(call, *callee);
    }
  findContinuations();
}

/// A function that a tail call leads to returns to wherever its caller would have.
void LinkedCode::findContinuations() {
  std::vector<llvm::SmallVector<unsigned, 1>> tailCallees(functions.size());
  std::vector<std::pair<unsigned, SiteIndex>> pending;
  for (const Site& site : sites)
    for (const SiteIndex callee : site.callees)
      if (site.branching != Branching::Call)
        tailCallees[site.function].push_back(sites[callee].function);
      else if (!site.next.empty())
        pending.emplace_back(sites[callee].function, site.next[0]);
  llvm::DenseSet<std::pair<unsigned, SiteIndex>> seen;
  for (size_t next = 0; next < pending.size(); ++next)
    if (const auto [function, place] = pending[next]; seen.insert({function, place}).second) {
      functions[function].continuations.push_back(place);
      for (const unsigned callee : tailCallees[function])
        pending.emplace_back(callee, place);
    }
}

bool LinkedCode::appendCallee(const Assembly& assembly, const MachineFunction& code) {
  const size_t known = sites.size();
  try {
    append(assembly, code, true);
    return true;
  } catch (const Unsupported& unsupported) {
    refusal = refusal.value_or(unsupported.what());
  } catch (const InputError& error) {
    refusal = refusal.value_or(error.what());
  }
  sites.resize(known);
  return false;
}

void LinkedCode::append(const Assembly& assembly, const MachineFunction& code, std::optional<bool> isCalled) {
  DescribedCode described(code, target);
  const FunctionBlocks& blocks = described.flow;
  size_t count = code.instructions.size();
  auto begin = static_cast<SiteIndex>(sites.size());
  if (!isCalled)
    isCalled = llvm::any_of(llvm::seq(count), [&](size_t index) { return blocks.returnsAt(index); });
  LinkedFunction function{&code, begin, static_cast<SiteIndex>(begin + count)};
  function.calls = calleesIn(described, assembly);
  if (sites.empty())
    sites.reserve(count);
  unsigned ldsNoOps = 0;
  for (auto [index, instruction] : llvm::enumerate(code.instructions)) {
    Site& site = sites.emplace_back(Site{std::move(described.descriptions[index]), &instruction,
                                         &blocks.opcode(index), static_cast<unsigned>(functions.size())});
    if (namesInnerLabel(site, code))
      throw Unsupported("a call to a label inside a function, or the address of one");
    site.isInCalledFunction = *isCalled;
    site.isReturn = blocks.returnsAt(index);
    site.waitStates = waitStatesOf(site, target.generation);
    site.passes = site.has(Trait::Mfma)                      ? passesOf(site, target)
                  : site.has(Trait::Wmma) && isCdna5(target) ? overlapOf(site)
                                                             : 0;
    site.isSgemm = site.matrix.input == "f32" && target.has("gfx940-insts");
    if (!site.has(Trait::Nop) || site.unit != ExecutionUnit::Lds)
      ldsNoOps = 0;
    else
      ldsNoOps = blocks.before(index).size() == 1 ? ldsNoOps + 1 : 1;
    site.endsLdsNoOps = ldsNoOps >= (target.waveSize == 64 ? 8 : 4);
    site.dependencies = dependenciesOf(site, target.generation);
    for (size_t next : blocks.after(index))
      if (next < count)
        site.next.push_back(begin + next);
    for (const RegisterUse& use : llvm::concat<const RegisterUse>(site.reads, site.writes))
      if (use.reg.file == RegisterFile::Vgpr)
        function.vgprs = std::max(function.vgprs, use.reg.index + use.reg.count);
  }
  functions.push_back(std::move(function));
  if (count != 0)
    markReached(begin);
}

void LinkedCode::markReached(SiteIndex entry) {
  for (std::vector<SiteIndex> pending{entry}; !pending.empty();) {
    Site& site = sites[pending.back()];
    pending.pop_back();
    if (!std::exchange(site.isReached, true))
      llvm::append_range(pending, site.next);
  }
}

} // namespace wavecheck::hazards
