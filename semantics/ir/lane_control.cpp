#include "semantics/ir/frame.h"
#include "semantics/state/wave_inputs.h"
#include "support/errors.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

// The intrinsics with which a shader turns its own lanes on and off.

namespace wavecheck::ir {
namespace {

using namespace llvm::Intrinsic;

/// A demoted lane goes on as a helper. That is as good as killing it, unless another lane can see it, or it
/// may touch memory or loop for the sake of its quad.
void refuseVisibleDemotion(const llvm::Function& function) {
  bool needsQuads = false, accesses = false;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const ID id = call ? call->getIntrinsicID() : not_intrinsic;
    const llvm::StringRef name = id == not_intrinsic ? "" : getBaseName(id);
    const bool isOwn =
        id == amdgcn_kill || id == amdgcn_wqm_demote || id == amdgcn_exp || id == amdgcn_exp_compr;
    if (name.contains(".image.") || name.ends_with("wqm"))
      needsQuads = true;
    else if (call && (id == not_intrinsic || call->isConvergent()) && !isOwn)
      throw Unsupported("llvm.amdgcn.wqm.demote beside an operation that may look at other lanes");
    else if (!call)
      accesses |= instruction.mayReadOrWriteMemory();
    else if (!call->onlyAccessesInaccessibleMemory() && !isOwn)
      accesses |= call->mayReadFromMemory();
  }
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  if (needsQuads && (accesses || !backEdges.empty()))
    throw Unsupported("llvm.amdgcn.wqm.demote in whole-quad mode beside memory accesses or loops");
}

} // namespace

bool Frame::controlLanes(const llvm::Instruction& instruction, Term& survives) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : not_intrinsic) {
  case amdgcn_wqm_demote: refuseVisibleDemotion(function_); [[fallthrough]];
  case amdgcn_kill:
    context_.effects.assume("killed-waves-end");
    survives = survives & context_.freeze(valueOf(*call->getArgOperand(0))[0]);
    if (const Term lanes = context_.guard & ~survives; call->getIntrinsicID() == amdgcn_wqm_demote)
      context_.demoted = context_.demoted ? context_.demoted | lanes : lanes;
    context_.guard = context_.guard & survives;
    return true;
  // The lanes that run the source are those of real pixels. Only a sample looks at the others.
  case amdgcn_ps_live:
  case amdgcn_live_mask:
    define(instruction, {context_.defined(context_.launch.hasHelperLanes ? context_.launch.active()
                                                                         : context_.graph.boolean(true))});
    return true;
  // The launch has these lanes on.
  case amdgcn_init_exec:
  case amdgcn_init_exec_from_input: context_.effects.assume("initial-exec"); return true;
  case amdgcn_init_whole_wave:
    context_.effects.assume("initial-exec");
    define(instruction, {context_.defined(laneBit(execBeforeSetting(context_.graph)))});
    return true;
  default: return false;
  }
}

bool Frame::endsProgram(const llvm::Instruction& instruction) const {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && (call->getIntrinsicID() == amdgcn_cs_chain || call->getIntrinsicID() == amdgcn_endpgm) &&
         host_ && !llvm::isCallableCC(function_.getCallingConv()) && function_.getReturnType()->isVoidTy();
}

/// Whether it interpolates what comes straight from parameter loads, which fill inactive lanes of a quad too.
bool Frame::readsWholeQuads(const llvm::CallBase& call) const {
  const auto isLoaded = [&](unsigned operand) {
    const auto* load = llvm::dyn_cast<llvm::IntrinsicInst>(call.getArgOperand(operand));
    return load && load->getIntrinsicID() == amdgcn_lds_param_load && !slots_.contains(load);
  };
  switch (call.getIntrinsicID()) {
  case amdgcn_interp_inreg_p10:
  case amdgcn_interp_inreg_p10_f16:
  case amdgcn_interp_p10_rtz_f16: return isLoaded(0) && isLoaded(2);
  case amdgcn_interp_inreg_p2:
  case amdgcn_interp_inreg_p2_f16:
  case amdgcn_interp_p2_rtz_f16: return isLoaded(0);
  default: return false;
  }
}

} // namespace wavecheck::ir
