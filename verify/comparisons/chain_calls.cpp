#include "verify/comparisons/chain_calls.h"

#include "codegen/abi/abi.h"
#include "codegen/abi/chain.h"
#include "semantics/ir/host.h"
#include "semantics/isa/memory.h"
#include "semantics/state/call_record.h"
#include "support/errors.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace wavecheck {
namespace {

constexpr unsigned scalarField = call_record::FirstArgument;
constexpr unsigned vectorField = scalarField + 1;
constexpr unsigned vgprCount = 256;

unsigned wordsIn(const llvm::CallBase& call, unsigned operand) {
  unsigned words = 0;
  for (const Leaf& leaf : leavesOf(call.getArgOperand(operand)->getType(), call.getDataLayout())) {
    if (leaf.width % 32 != 0 || leaf.width > 128)
      throw Unsupported("chain call with an argument that does not fill its registers");
    words += leaf.width / 32;
  }
  return words;
}

void record(Effects& effects, Term guard, unsigned field, unsigned word, const Element& value) {
  const unsigned bytes = value.bits.width() / 8;
  const Term number = guard.graph().constant(call_record::numberBits, call_record::chainNumber);
  effects.store({.space = Space::Private,
                 .address = call_record::addressOf(number, field, 4 * word),
                 .bytes = bytes,
                 .guard = guard,
                 .elementBytes = bytes},
                {value.bits, value.poison ? sext(value.poison, bytes) : Term()});
}

/// An operand's words, and poison for those that only another call passes.
Elements wordsOf(const ir::Context& context, const ir::Operand& operand, unsigned count) {
  Elements words;
  for (const Element& element : operand.elements)
    for (unsigned low = 0; low < element.bits.width(); low += 32)
      words.push_back({extract(element.bits, low, 32), element.poison});
  words.resize(count, context.poison(32));
  return words;
}

} // namespace

ChainCalls::ChainCalls(const llvm::Function& shader)
    : keepsInactiveLanes_(isChained(shader)),
      keepsActiveLanes_(shader.getCallingConv() == llvm::CallingConv::AMDGPU_CS_ChainPreserve) {
  for (const llvm::Instruction& instruction : llvm::instructions(shader)) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_init_whole_wave)
      keepsInactiveLanes_ = false;
    if (!call || call->getIntrinsicID() != llvm::Intrinsic::amdgcn_cs_chain)
      continue;
    if (!llvm::cast<llvm::ConstantInt>(call->getArgOperand(4))->isZero())
      throw Unsupported("chain call that changes the number of VGPRs");
    isEmpty_ = false;
    scalarWords_ = std::max(scalarWords_, wordsIn(*call, 2));
    vectorWords_ = std::max(vectorWords_, wordsIn(*call, 3));
  }
  if (scalarWords_ > chain::sgprEnd || chain::firstVgpr + vectorWords_ > chain::vgprEnd)
    throw Unsupported("chain call with arguments too big for their registers");
}

void ChainCalls::makeFromSource(const ir::Operation& call) const {
  ir::Context& context = call.context;
  const auto give = [&](unsigned field, unsigned word, const Element& value) {
    record(context.effects, context.guard, field, word, value);
  };
  const auto uniform = [&](size_t operand, unsigned width) {
    return context.defined(zext(context.require(ir::asUniform(context, call.scalar(operand))), width));
  };
  give(call_record::Callee, 0, uniform(0, 64));
  give(call_record::Exec, 0, uniform(1, context.graph.waveSize()));
  for (const auto [index, word] : llvm::enumerate(wordsOf(context, call.operands[2], scalarWords_)))
    give(scalarField, index, ir::asUniform(context, word));
  for (const auto [index, word] : llvm::enumerate(wordsOf(context, call.operands[3], vectorWords_)))
    give(vectorField, index, word);
}

void ChainCalls::makeFromCode(Wave& wave, Term destination, const Wave& entry) const {
  // EXEC is the callee's by now.
  const Term active = wave.launch().active();
  const auto give = [&](unsigned field, unsigned word, Term value) {
    record(wave.effects(), wave.guard() & active, field, word, {given(active, value)});
  };
  give(call_record::Callee, 0, destination);
  give(call_record::Exec, 0, wave.exec());
  for (unsigned index = 0; index < scalarWords_; ++index)
    give(scalarField, index, wave.get(Register{RegisterFile::Sgpr, index}));
  for (unsigned index = 0; index < vectorWords_; ++index)
    give(vectorField, index, wave.get(Register{RegisterFile::Vgpr, chain::firstVgpr + index}));
  wave.effects().faultIf(wave.guard() & ne(wave.mode(), entry.mode()),
                         "a callee is not given the MODE that it expects");
  if (const Target& target = wave.target();
      !target.has("enable-flat-scratch") && !target.has("architected-flat-scratch")) {
    const Term made = wave.get(chain::scratchDescriptor), usual = scratchDescriptor(wave.graph());
    // An entry point builds its own, and a chained shader passes on the one that it was given.
    const bool wasGiven =
        entry.isDeclared(chain::scratchDescriptor) && entry.get(chain::scratchDescriptor) == usual;
    requireDescriptorSetUp(wave, wave.guard(), made);
    if (!wasGiven)
      wave.effects().assume("scratch-setup");
    wave.effects().faultIf(
        wave.guard() & (wasGiven ? ne(made, usual)
                                 : ne(extract(made, 64, 32), extract(usual, 64, 32)) | ~bit(made, 119)),
        "a callee is not given the scratch descriptor");
  }
  checkPreserved(wave, entry);
}

void ChainCalls::checkPreserved(const Wave& wave, const Wave& entry) const {
  for (unsigned index = chain::firstVgpr; index < vgprCount; ++index) {
    const Register reg{RegisterFile::Vgpr, index};
    const auto keep = [&](Term lanes, const char* which) {
      wave.effects().faultIf(wave.guard() & lanes & ne(given(lanes, wave.get(reg)), entry.get(reg)),
                             registerName(reg) + which + " is not preserved");
    };
    if (!wave.isDeclared(reg))
      continue;
    if (keepsInactiveLanes_)
      keep(~wave.launch().active(), " of an inactive lane");
    if (keepsActiveLanes_ && index >= chain::firstVgpr + vectorWords_)
      keep(wave.launch().active(), "");
  }
}

} // namespace wavecheck
