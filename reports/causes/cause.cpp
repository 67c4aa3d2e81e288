#include "reports/causes/cause.h"

#include "codegen/compile/kept_child.h"
#include "codegen/compile/pass_dumps.h"
#include "reports/blame.h"
#include "reports/causes/signature.h"
#include "reports/finding_key.h"
#include "reports/pass_names.h"
#include "reports/reduce/reduce.h"
#include "reports/reduce/zeros.h"
#include "reports/trial.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

constexpr double secondsToNormalise = 3;

FaultTraits traitsOf(const Fault& fault, const Compiler& compiler) {
  const Trial trial(fault.input, compiler);
  FaultTraits traits(fault, trial.function(), trial.compiled().listing(trial.function()));
  if (traits.has("op", "insertelement") && fault.result.counterexample)
    traits.addTrace(trial.function(), trial.rerun(fault.result).sourceTrace);
  return traits;
}

Fault onFirstProcessor(const Fault& fault, const Compiler& compiler) {
  Reproducer input = fault.input;
  for (const char* processor : referenceProcessors) {
    if (processor == fault.input.flags.value("mcpu"))
      break;
    input.flags.set("mcpu", processor);
    if (std::optional<Fault> moved = sameFault(fault, input, compiler))
      return *moved;
  }
  return fault;
}

Blame quickBlame(const Fault& fault, const Compiler& compiler) {
  Blame blame;
  (fault.result.verdict == Verdict::Crash ? blamePass : blameOutsideSelection)(fault, compiler, blame);
  return blame;
}

/// The pass as a cause counts it.
std::string stageOf(const Blame& blame) {
  return isInstructionSelection(blame.pass) ? "" : passFlag(blame.pass);
}

/// Whether it matches a known cause that leaves most of a function open, and so is easy to slide into.
bool hasBroadCause(const Fault& fault, const Compiler& compiler) {
  const FaultTraits traits = traitsOf(fault, compiler);
  return recognise(traits, compiler.release()) && !recognise(traits, compiler.release(), /*isReduced=*/false);
}

/// The IR after each pass that changed it, for as long as it has the source's kind of control flow.
std::vector<IrDump> laterForms(const Fault& fault, const Compiler& compiler) {
  const Trial printing({fault.input.ir, fault.input.function, printingAfterEachPass(fault.input.flags, "")},
                       compiler);
  std::vector<IrDump> dumps = readIrDumps(printing.compilation().diagnostics);
  dumps.erase(llvm::find_if(dumps, [](const IrDump& dump) { return dump.pass() == "structurizecfg"; }),
              dumps.end());
  std::erase_if(dumps, [](const IrDump& dump) { return dump.ir.empty(); });
  return dumps;
}

/// A known fault may lie in what a pass makes of the source, such as the loop for a memset.
const KnownCause* recogniseLater(const Fault& fault, llvm::ArrayRef<IrDump> dumps, const Blame& blame,
                                 const Compiler& compiler) try {
  const Trial trial(fault.input, compiler);
  for (const IrDump& dump : dumps) {
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module =
        parseModule({"IR", dump.ir}, fault.input.flags, context, compiler.release());
    const llvm::Function* function = module->getFunction(fault.input.function);
    if (!function)
      continue;
    FaultTraits traits(fault, *function, trial.compiled().listing(trial.function()));
    traits.addPass(blame);
    if (const KnownCause* known = recognise(traits, compiler.release()))
      return known;
  }
  return nullptr;
} catch (const InputError&) {
  return nullptr;
}

/// An alloca that the compiler turns into a vector shows the faults of vectors.
Fault withAllocasPromoted(const Fault& fault, llvm::ArrayRef<IrDump> dumps, const Compiler& compiler) {
  const auto hasAlloca = [](llvm::StringRef ir) { return ir.contains(" = alloca "); };
  const auto* promoted = llvm::find_if(dumps, [&](const IrDump& dump) { return !hasAlloca(dump.ir); });
  if (!hasAlloca(fault.input.ir) || promoted == dumps.end())
    return fault;
  const std::optional<Fault> same =
      sameFault(fault, {promoted->ir, fault.input.function, fault.input.flags}, compiler);
  return same ? reduce(*same, compiler, secondsToNormalise) : fault;
}

/// The normal form, unless the edits led to another fault.
Fault normalised(const Fault& reduced, const Blame& blame, const Compiler& compiler) {
  Fault normal = normalForm(onFirstProcessor(reduced, compiler), compiler, secondsToNormalise);
  if (normal.input.ir != reduced.input.ir) {
    const bool isSame =
        !hasBroadCause(normal, compiler) && stageOf(quickBlame(normal, compiler)) == stageOf(blame);
    normal = onFirstProcessor(isSame ? normal : reduced, compiler);
  }
  // One bug can show in several ways. A fresh search finds the same one for the same function.
  const Trial trial(normal.input, compiler);
  if (const Result typical = trial.search(); failsAlike(typical, normal.result))
    normal.result = withoutZeros(trial, typical).value_or(Replay{typical}).result;
  return normal;
}

Cause causeUnder(const Fault& reduced, const Blame& blame, const Compiler& compiler, bool isReduced) {
  FaultTraits traits = traitsOf(reduced, compiler);
  const KnownCause* known = recognise(traits, compiler.release(), isReduced);
  // Selection is blamed for want of better, and only following each pass tells the later ones apart.
  Blame closer = blame;
  const bool refines =
      !known && (traits.match("has:branch|loop|call|lds !shows:rule") || traits.has("shows", "crash"));
  if (refines)
    addIfPossible(closer, [&] { refineBlame(reduced, compiler, closer); });
  traits.addPass(closer);
  known = known ? known : recognise(traits, compiler.release(), isReduced);
  const auto judgeBy = [&](const Fault& edited) {
    traits = traitsOf(edited, compiler);
    traits.addPass(closer);
    known = recognise(traits, compiler.release());
  };
  std::vector<IrDump> dumps;
  if (!known && isReduced && reduced.result.counterexample) {
    dumps = laterForms(reduced, compiler);
    known = recogniseLater(reduced, dumps, closer, compiler);
  }
  if (!known && isReduced && !isOfWholeProgram(traits)) {
    const Fault promoted = withAllocasPromoted(reduced, dumps, compiler);
    if (promoted.input.ir != reduced.input.ir)
      judgeBy(promoted);
    if (!known)
      judgeBy(normalised(promoted, blame, compiler));
  }
  Cause cause = known ? Cause{known->name} : newCause(traits);
  if (refines)
    cause.refined = std::move(closer);
  return cause;
}

} // namespace

const KnownCause* recogniseQuickly(const Fault& fault, const Compiler& compiler, bool isReduced) {
  if (const std::optional<Fault> linked = inLinkedRelease(fault, compiler))
    return recognise(traitsOf(*linked, Compiler()), linkedRelease, isReduced);
  return recognise(traitsOf(fault, compiler), compiler.release(), isReduced);
}

Cause causeOf(const Fault& reduced, const Blame& blame, const Compiler& compiler, bool isReduced) {
  const KeptChild child;
  // A bug that the linked LLVM shares with another release is named after what the linked one does.
  const std::optional<Fault> linked = inLinkedRelease(reduced, compiler);
  if (!linked)
    return causeUnder(reduced, blame, compiler, isReduced);
  Cause cause = causeUnder(*linked, quickBlame(*linked, Compiler()), Compiler(), isReduced);
  cause.refined.reset();
  return cause;
}

const KnownCause* recogniseStored(const Finding& finding) try {
  unsigned release = 0;
  if (llvm::StringRef(finding.llvm).consumeInteger(10, release))
    return nullptr;
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module =
      parseModule({"reduced.ll", finding.reduced.ir}, finding.reduced.flags, context, release);
  const llvm::Function* function = module->getFunction(finding.reduced.function);
  if (!function)
    return nullptr;
  FaultTraits traits({finding.reduced, finding.result}, *function, finding.listing);
  traits.addTrace(*function, finding.sourceTrace);
  const bool isReduced = finding.unfinished.empty();
  if (const KnownCause* known = recognise(traits, release, isReduced))
    return known;
  traits.addPass(finding.blame);
  return recognise(traits, release, isReduced);
} catch (const InputError&) {
  return nullptr;
}

} // namespace wavecheck
