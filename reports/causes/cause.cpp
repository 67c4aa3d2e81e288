#include "reports/causes/cause.h"

#include "codegen/compile/kept_child.h"
#include "reports/blame.h"
#include "reports/causes/symptom.h"
#include "reports/finding_key.h"
#include "reports/pass_names.h"
#include "reports/reduce/reduce.h"
#include "reports/reduce/zeros.h"
#include "reports/trial.h"
#include "semantics/isa/opcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

constexpr double secondsToNormalise = 3;

FaultTraits traitsOf(const Fault& fault, const Compiler& compiler) {
  const Trial trial(fault.input, compiler);
  return {fault, trial.function(), trial.compiled().listing(trial.function())};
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

/// Each operation stands for its mirror image too, as in `smax|smin`, and a matrix product or a wave's
/// reduction for all its kin.
std::string withMirror(const std::string& operation) {
  for (const std::string family : {"amdgcn.mfma.", "amdgcn.smfmac.", "amdgcn.wmma.", "amdgcn.wave.reduce."})
    if (operation.starts_with(family))
      return family + "*";
  if (operation == "sin" || operation == "cos")
    return "cos|sin";
  for (const auto& [one, other] : {std::pair{"max", "min"},
                                   {"ctlz", "cttz"},
                                   {"fshl", "fshr"},
                                   {"fptosi", "fptoui"},
                                   {"sitofp", "uitofp"}}) {
    const std::string first = llvm::Regex(other).sub(one, operation);
    if (const std::string second = llvm::Regex(one).sub(other, operation); first != second)
      return llvm::join_items("|", first, second);
  }
  return operation;
}

/// Whether an operation may be there only to give a larger program's bug something to spoil.
bool isFiller(llvm::StringRef operation) {
  return llvm::is_contained(
             {"add",  "sub",   "mul",           "and",    "or",   "xor",  "shl",    "lshr",
              "ashr", "icmp",  "icmp-equality", "select", "phi",  "br",   "switch", "getelementptr",
              "load", "store", "fadd",          "fsub",   "fmul", "fcmp", "asm"},
             operation) ||
         operation.starts_with("amdgcn.workitem.id") || operation.starts_with("amdgcn.mbcnt") ||
         llvm::is_contained({"vector.reduce.xor", "vector.reduce.add"}, operation);
}

/// Whether it is a fault in control flow, calls or frames, about which arithmetic and types say little.
bool isOfWholeProgram(const FaultTraits& traits) {
  return traits.match("has:branch|loop|call|lds !shows:rule|crash") &&
         (traits.match("!pass:isel") || traits.match("shows:preserved|hang|call|barrier"));
}

/// Writes the pattern that tells a cause from others.
class Signature {
public:
  explicit Signature(const FaultTraits& traits) : traits_(traits) {
    const bool isInSelection = traits.has("pass", "isel");
    addAll("shows");
    if (traits.has("shows", "rule")) {
      addRule();
      return;
    }
    addAll("pass");
    if (isInSelection)
      addAll("selector");
    if (traits.has("shows", "crash")) {
      addCrash();
      return;
    }
    addAll("says");
    addAll("changes");
    addAll("flag");
    if (isOfWholeProgram(traits)) {
      words_.emplace_back(traits.has("has", "loop") ? "has:loop" : "!has:loop");
      addOperations(/*allCount=*/false);
      return;
    }
    addAll("cpu");
    addOperations(/*allCount=*/true);
    addAll("fill");
    addAll("vector");
    for (const std::string& type : traits.valuesOf("type"))
      if (!llvm::is_contained({"i1", "i32", "f32"}, type))
        words_.push_back("type:" + type);
  }

  Cause cause() const {
    const std::string text = llvm::join(words_, " ");
    std::string word = llvm::StringRef(subject_).split('|').first.rtrim(".*").str();
    std::ranges::replace_if(word, [](char c) { return !llvm::isAlnum(c); }, '-');
    return {"new-" + std::string(traits_.has("shows", "crash") ? "crash-" : "") + word + "-" +
                llvm::utohexstr(llvm::xxh3_64bits(text) >> 40, /*LowerCase=*/true, /*Width=*/6),
            text};
  }

private:
  void addAll(const std::string& kind) {
    for (const std::string& value : traits_.valuesOf(kind))
      words_.push_back(llvm::join_items(":", kind, value));
  }

  void addRule() {
    addAll("rule");
    subject_ = llvm::join(traits_.valuesOf("rule"), "-");
    for (const std::string& mnemonic : traits_.valuesOf("cites"))
      words_.push_back("cites:" + std::string(stemOf(mnemonic)) + "*");
    words_.emplace_back(traits_.has("has", "loop") ? "has:loop" : "!has:loop");
    words_.emplace_back(traits_.has("has", "call") ? "has:call" : "!has:call");
    // These lower memory accesses in ways of their own.
    for (const char* type : {"p7", "p8", "p9"})
      if (traits_.has("type", type))
        words_.push_back(std::string("type:") + type);
  }

  void addCrash() {
    if (traits_.match("says:cannot-select-atomic*")) {
      // What selection lacks is the atomics of an address space, whatever they compute.
      words_.emplace_back("says:cannot-select-atomic*");
      for (const std::string& type : traits_.valuesOf("type"))
        if (type.starts_with("p"))
          words_.push_back("type:" + type);
      subject_ = "atomic";
      return;
    }
    addAll("says");
    // Selection fails on an operation, and a later pass on registers and blocks, which any arithmetic makes.
    const std::vector<std::string> passes = traits_.valuesOf("pass");
    addOperations(/*allCount=*/passes.empty() || passes[0] == "verify" || isInstructionSelection(passes[0]));
  }

  void addOperations(bool allCount) {
    const std::string kind = traits_.valuesOf("op").empty() ? "ir" : "op";
    std::set<std::string> operations;
    for (const std::string& operation : traits_.valuesOf(kind))
      if (allCount ? operation != "ret" : kind == "op" && !isFiller(operation))
        operations.insert(withMirror(operation));
    for (const std::string& operation : operations)
      words_.push_back(llvm::join_items(":", kind, operation));
    const auto rarest = llvm::find_if_not(operations, isFiller);
    subject_ = !allCount ? traits_.valuesOf(traits_.has("pass", "isel") ? "shows" : "pass").at(0)
               : rarest != operations.end() ? *rarest
               : operations.empty()         ? "return"
                                            : *operations.rbegin();
    if (kind == "ir")
      operations.insert("ret");
    if (allCount)
      words_.push_back("only-" + kind + ":" + llvm::join(operations, "|"));
  }

  const FaultTraits& traits_;
  std::vector<std::string> words_;
  std::string subject_;
};

Cause causeUnder(const Fault& reduced, const Blame& blame, const Compiler& compiler, bool isReduced) {
  FaultTraits traits = traitsOf(reduced, compiler);
  const KnownCause* known = recognise(traits, compiler.release(), isReduced);
  // Selection is blamed for want of better, and only following each pass tells the later ones apart.
  Blame closer = blame;
  const bool refines = !known && traits.match("has:branch|loop|call|lds !shows:rule|crash");
  if (refines)
    addIfPossible(closer, [&] { refineBlame(reduced, compiler, closer); });
  traits.addPass(closer);
  known = known ? known : recognise(traits, compiler.release(), isReduced);
  if (!known && isReduced && !isOfWholeProgram(traits)) {
    const Fault normal = normalised(reduced, blame, compiler);
    traits = traitsOf(normal, compiler);
    traits.addPass(closer);
    known = recognise(traits, compiler.release());
  }
  Cause cause = known ? Cause{known->name} : Signature(traits).cause();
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
  const bool isReduced = finding.unfinished.empty();
  if (const KnownCause* known = recognise(traits, release, isReduced))
    return known;
  traits.addPass(finding.blame);
  return recognise(traits, release, isReduced);
} catch (const InputError&) {
  return nullptr;
}

} // namespace wavecheck
