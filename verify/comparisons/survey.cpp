#include "verify/comparisons/survey.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>

namespace wavecheck {
namespace {

constexpr llvm::StringLiteral runtimeReaders[] = {"llvm.amdgcn.dispatch.ptr",
                                                  "llvm.amdgcn.queue.ptr",
                                                  "llvm.amdgcn.implicitarg.ptr",
                                                  "llvm.amdgcn.kernarg.segment.ptr",
                                                  "llvm.r600.read.",
                                                  "llvm.trap",
                                                  "llvm.ubsantrap"};
constexpr llvm::StringLiteral modeWriters[] = {"llvm.set.", "llvm.reset.", "llvm.amdgcn.s.setreg"};
constexpr llvm::StringLiteral modeReaders[] = {"llvm.get.", "llvm.amdgcn.s.getreg"};

bool startsWithAny(llvm::StringRef name, llvm::ArrayRef<llvm::StringLiteral> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

class Surveyor {
public:
  Survey run(const llvm::Function& root) {
    root_ = &root;
    seen_.insert(&root);
    visitBody(root);
    while (!pending_.empty())
      visitConstant(*pending_.pop_back_val());
    // Where nothing rounds, any mode can be modelled, and the caller's must come back.
    survey_.inheritsRounding |= root.hasFnAttribute(llvm::Attribute::StrictFP) && !usesFloats_;
    return std::move(survey_);
  }

private:
  void visitBody(const llvm::Function& function) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      survey_.hasAllocas |= llvm::isa<llvm::AllocaInst>(instruction);
      visitOperands(instruction);
      if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
        visitIntrinsic(*call);
    }
  }

  void visitIntrinsic(const llvm::IntrinsicInst& call) {
    const llvm::Intrinsic::ID id = call.getIntrinsicID();
    const llvm::StringRef name = call.getCalledFunction()->getName();
    survey_.traps |=
        call.getFunction() == root_ && (id == llvm::Intrinsic::trap || id == llvm::Intrinsic::ubsantrap);
    survey_.kills |= id == llvm::Intrinsic::amdgcn_kill || id == llvm::Intrinsic::amdgcn_wqm_demote;
    survey_.readsProgramCounter |= id == llvm::Intrinsic::amdgcn_s_getpc;
    survey_.hasRelocatedConstants |= id == llvm::Intrinsic::amdgcn_reloc_constant;
    if (id == llvm::Intrinsic::amdgcn_init_exec || id == llvm::Intrinsic::amdgcn_init_exec_from_input ||
        id == llvm::Intrinsic::amdgcn_init_whole_wave)
      survey_.setsExec.push_back(&call);
    const auto* constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&call);
    survey_.inheritsRounding |=
        root_->hasFnAttribute(llvm::Attribute::StrictFP) &&
        (constrained ? constrained->getRoundingMode() == llvm::RoundingMode::Dynamic
                     : startsWithAny(name, modeReaders) || startsWithAny(name, modeWriters));
    if (id != llvm::Intrinsic::amdgcn_writelane)
      return;
    const uint64_t words = llvm::divideCeil(call.getDataLayout().getTypeSizeInBits(call.getType()), 32);
    // Each call of the function may have been inlined.
    survey_.wordsWrittenByLane += words * std::max(1U, call.getFunction()->getNumUses());
    survey_.laneOperands.push_back(call.getArgOperand(1));
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(1));
    survey_.writtenLanes |= lane ? uint64_t{1} << lane->getZExtValue() % 64 : ~uint64_t{0};
  }

  void visitOperands(const llvm::User& user) {
    survey_.castsAddressSpaces |= llvm::isa<llvm::AddrSpaceCastOperator>(user);
    for (const llvm::Value* operand : user.operands()) {
      const llvm::Type* type = operand->getType()->getScalarType();
      usesFloats_ |= type->isFloatingPointTy() || user.getType()->isFPOrFPVectorTy();
      survey_.usesFlatPointers |=
          type->isPointerTy() && type->getPointerAddressSpace() == 0 && !llvm::isa<llvm::Function>(operand);
      const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant && !llvm::isa<llvm::ConstantData>(constant) && seen_.insert(constant).second)
        pending_.push_back(constant);
    }
  }

  void visitConstant(const llvm::Constant& constant) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&constant);
    if (function && function->isIntrinsic()) {
      survey_.readsRuntimeData |= startsWithAny(function->getName(), runtimeReaders);
      survey_.changesMode |= startsWithAny(function->getName(), modeWriters);
      return;
    }
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant))
      survey_.globals.push_back(global);
    if (function)
      visitBody(*function);
    else
      visitOperands(constant);
  }

  Survey survey_;
  bool usesFloats_ = false;
  const llvm::Function* root_ = nullptr;
  llvm::SmallPtrSet<const llvm::Constant*, 16> seen_;
  llvm::SmallVector<const llvm::Constant*> pending_;
};

} // namespace

Survey surveyFunction(const llvm::Function& function) { return Surveyor().run(function); }

} // namespace wavecheck
