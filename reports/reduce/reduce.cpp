#include "reports/reduce/reduce.h"

#include "codegen/compile/kept_child.h"
#include "reports/causes/symptom.h"
#include "reports/reduce/races.h"
#include "reports/reduce/steps.h"
#include "reports/reduce/zeros.h"
#include "verify/testing/iteration_limit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <set>

namespace wavecheck {
namespace {

/// From this many instructions on, taking one expression out is tried before all else.
constexpr size_t leastSliced = 65;
/// For finding another witness. Only work-groups and long loops would take longer.
constexpr double secondsToSearch = 0.1;

/// Instructions first; then the length of the text, which flags and attributes add to.
using Size = std::pair<size_t, size_t>;

Size sizeOf(const llvm::Function& function, const std::string& text) {
  return {eachInstructionOfModule(function) + (function.getCallingConv() != llvm::CallingConv::C),
          text.size()};
}

bool isPlainName(llvm::StringRef name) {
  return !name.empty() && !llvm::isDigit(name[0]) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
}

bool isProgram(const llvm::Function& function) {
  return isKernel(function) || function.size() > 1 ||
         eachInstructionOfModule(function) > eachInstruction(function);
}

bool hasDeadCode(llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function),
                      [](llvm::Instruction& each) { return llvm::isInstructionTriviallyDead(&each); });
}

class Reducer {
public:
  Reducer(const Fault& fault, const Compiler& compiler, double seconds, const ReductionHooks& hooks)
      : best_(fault), compiler_(compiler), hooks_(hooks), deadline_(KeptChild::seconds() + seconds) {
    std::unique_ptr<llvm::Module> module =
        parseModule({"the input", best_.input.ir}, best_.input.flags, context_, compiler_.release());
    takeProcessorFromTriple(best_.input.flags, module->getTargetTriple().str());
    best_.input.flags.set("mtriple", tripleOf(best_.input.flags, module->getTargetTriple().str()));
    module->setTargetTriple({});
    module->setDataLayout("");
    adopt(std::move(module));
  }

  Reduction reduce() {
    isolateFunction();
    reduceFlags();
    tidy();
    isRaceFree_ = isKernel(*function_) && !racesInGroup(Trial(best_.input, compiler_), best_.result);
    if (size_.first >= leastSliced)
      trySlices();
    // Holding on to the witness keeps the search from sliding to another bug while there is much to slide to.
    reduceFunction();
    const bool isMinimal = !ranOutOfTime_;
    if (isMinimal && hooks_.isEnough && hooks_.isEnough(best_))
      return {best_, false, true, true};
    if (best_.result.counterexample) {
      anyWitness_ = true;
      tried_.clear();
      tryCallees();
      reduceFunction();
      anyWitness_ = false;
    }
    reduceFlags();
    tidy();
    const bool ranOutOfTime = ranOutOfTime_;
    reduceWitness();
    return {best_, ranOutOfTime, isMinimal};
  }

  Fault normalise() {
    anyWitness_ = keepsSymptom_ = true;
    for (bool changed = true; changed && !outOfTime();) {
      changed = false;
      for (const ReductionStep& step : normalSteps())
        for (size_t place = 0; place < step.places(*function_) && !outOfTime(); ++place)
          changed |= attempt([&](ReductionDraft& draft) { return step.apply(draft, place); }, Edit::Sideways);
      if (changed)
        reduceFunction();
    }
    return best_;
  }

private:
  enum class Edit {
    Shrinking,
    Sideways, ///< It need not make the function smaller.
    Cosmetic, ///< Nor is what it leaves unused removed.
  };

  bool outOfTime() { return ranOutOfTime_ = KeptChild::seconds() > deadline_; }

  void adopt(std::unique_ptr<llvm::Module> module) {
    module_ = std::move(module);
    function_ = &*llvm::find_if(
        *module_, [&](const llvm::Function& each) { return displayName(each) == best_.input.function; });
    size_ = sizeOf(*function_, best_.input.ir);
  }

  bool isAlike(const Result& result) const {
    if (!failsAlike(best_.result, result) || accessNotAwaited(result) != accessNotAwaited(best_.result))
      return false;
    // A shader or kernel that became a function has registers to preserve, and may fail at that for another
    // reason.
    const std::string symptom = symptomKind(result);
    return symptom == symptomKind(best_.result) || (!keepsSymptom_ && symptom != "preserved");
  }

  /// Makes `candidate` the best so far if it fails alike.
  bool accept(const Reproducer& candidate, const Witness& witness) {
    Result wanted = best_.result;
    if (wanted.counterexample) {
      wanted.counterexample->witness = witness;
      // Many edits make a loop endless.
      constexpr size_t leastIterations = 300;
      if (!trace_.empty())
        wanted.counterexample->witness.inputs[iterationLimitInput] = {
            llvm::APInt(32, leastIterations + trace_.size())};
    }
    try {
      Trial trial(candidate, compiler_);
      Replay replay = trial.rerun(wanted);
      if (anyWitness_ && !isAlike(replay.result))
        if (Result found = trial.search({}, isProgram(trial.function()) ? secondsToSearch : 1);
            isAlike(found))
          replay = trial.rerun(found);
      if (std::optional<Replay> plainer = withoutZeros(trial, replay.result))
        replay = std::move(*plainer);
      if (!isAlike(replay.result) || (isRaceFree_ && racesInGroup(trial, replay.result)))
        return false;
      if (replay.result.counterexample)
        replay.result.counterexample->witness.inputs.erase(iterationLimitInput);
      best_ = {candidate, std::move(replay.result)};
      trace_ = std::move(replay.sourceTrace);
      if (hooks_.improved)
        hooks_.improved(best_);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  Witness witness() const {
    return best_.result.counterexample ? best_.result.counterexample->witness : Witness();
  }

  /// Tries an edit of a copy.
  bool attempt(llvm::function_ref<bool(ReductionDraft&)> edit, Edit kind = Edit::Shrinking) {
    llvm::ValueToValueMapTy copies;
    std::unique_ptr<llvm::Module> module = llvm::CloneModule(*module_, copies);
    llvm::Function& copy = *llvm::cast<llvm::Function>(copies[function_]);
    copies.clear();
    ReductionDraft draft(copy, witness(), trace_);
    if (!edit(draft))
      return false;
    if (kind != Edit::Cosmetic)
      draft.cleanUp(keepsDeadCode_);
    if (kind == Edit::Sideways && llvm::verifyModule(*module))
      return false;
    std::string text = printPortable(*module, compiler_.release());
    if ((kind == Edit::Shrinking && sizeOf(draft.function(), text) >= size_) ||
        (kind != Edit::Cosmetic && !tried_.insert(llvm::xxh3_64bits(text)).second))
      return false;
    if (!accept({text, displayName(draft.function()), best_.input.flags}, draft.witness()))
      return false;
    adopt(std::move(module));
    return true;
  }

  void isolateFunction() {
    llvm::Function* copy = nullptr;
    std::unique_ptr<llvm::Module> alone = extractFunction(*function_, &copy);
    if (!isPlainName(copy->getName()))
      copy->setName("f");
    Reproducer candidate{printPortable(*alone, compiler_.release()), copy->getName().str(),
                         best_.input.flags};
    if (accept(candidate, witness()))
      adopt(std::move(alone));
    liftProcessor();
  }

  /// Moves a function's own processor to the flags, where blaming can vary it.
  void liftProcessor() {
    if (!function_->hasFnAttribute("target-cpu"))
      return;
    LlcFlags before = best_.input.flags;
    best_.input.flags.set("mcpu", function_->getFnAttribute("target-cpu").getValueAsString().str());
    auto edit = [](ReductionDraft& draft) {
      for (llvm::Function& function : *draft.function().getParent())
        function.removeFnAttr("target-cpu");
      return true;
    };
    if (!attempt(edit, Edit::Cosmetic))
      best_.input.flags = before;
  }

  void tidy() {
    attempt([](ReductionDraft& draft) { return draft.renumber(), true; }, Edit::Cosmetic);
  }

  void reduceFlags() {
    for (const LlcFlags::Flag& flag : std::vector(best_.input.flags.all())) {
      Reproducer candidate = best_.input;
      candidate.flags.erase(flag.name);
      if (flag.name != "mtriple" && flag.name != "mcpu" && !outOfTime())
        accept(candidate, witness());
    }
  }

  /// Most faults in a large kernel lie in one expression, and finding that spares hundreds of slow runs.
  void trySlices() {
    if (!best_.result.counterexample)
      return;
    for (const ReductionStep& step : sliceSteps())
      for (size_t place = 0; place < step.places(*function_) && !outOfTime(); ++place)
        if (attempt([&](ReductionDraft& draft) { return step.apply(draft, place); }))
          return;
  }

  /// The fault may lie wholly in a function that is called.
  void tryCallees() {
    for (size_t place = 0; place < module_->size() && !outOfTime(); ++place)
      attempt([&](ReductionDraft& draft) {
        llvm::Function& callee =
            *std::next(draft.function().getParent()->begin(), static_cast<ptrdiff_t>(place));
        if (callee.isDeclaration() || &callee == &draft.function())
          return false;
        callee.setLinkage(llvm::GlobalValue::ExternalLinkage);
        draft.replaceFunction(callee, {});
        return true;
      });
  }

  /// Coarse to fine: first at a few places or on large parts, and last everywhere until nothing changes.
  void reduceFunction() {
    // Some faults need an unused instruction, and then each is deleted on its own.
    keepsDeadCode_ = false;
    keepsDeadCode_ = !attempt([](ReductionDraft&) { return true; }) && hasDeadCode(*function_);
    for (size_t stride = std::max<size_t>(size_.first / 4, 1); !outOfTime();) {
      bool changed = false;
      for (const ReductionStep& step : functionSteps())
        changed |= sweep(step, stride);
      for (const ReductionStep& step : calleeSteps())
        changed |= sweep(step, stride);
      // A small function meets these last, since a constant says less than an argument does.
      if (isProgram(*function_) && (size_.first >= leastSliced || (stride == 1 && !changed)))
        for (const ReductionStep& step : programSteps())
          changed |= sweep(step, stride);
      if (stride == 1 && !changed)
        return;
      stride = std::max<size_t>(std::min(stride, size_.first) / 4, 1);
    }
  }

  bool sweep(const ReductionStep& step, size_t stride) {
    bool changed = false;
    for (size_t first = 0; first < step.places(*function_) && !outOfTime();) {
      size_t end = std::min(first + stride, step.places(*function_));
      bool shrank = attempt([&](ReductionDraft& draft) {
        bool applied = false;
        for (size_t place = end; place-- > first && (step.inBulk || !applied);)
          applied |= step.apply(draft, place);
        return applied;
      });
      changed |= shrank;
      // After a success, other instructions have moved to this place.
      first = shrank ? first : end;
    }
    return changed;
  }

  void reduceWitness() {
    if (!best_.result.counterexample)
      return;
    Trial trial(best_.input, compiler_);
    trial.compiled().simplifyWitness(trial.function(), best_.result);
    for (const auto& [name, lanes] : witness().inputs)
      if (name.starts_with('%') && lanes.size() == 1)
        simplifyValue(trial, name);
    if (std::optional<Replay> plainer = withoutZeros(trial, best_.result))
      best_.result = std::move(plainer->result);
    // A whole check also says what its verdict rests on.
    best_.result.assumes = trial.search(best_.result).assumes;
  }

  /// Clears as many of an argument's bytes as it can.
  void simplifyValue(const Trial& trial, const std::string& name) {
    auto clears = [&](unsigned low, unsigned high) {
      Result wanted = best_.result;
      llvm::APInt& value = wanted.counterexample->witness.inputs[name][0];
      llvm::APInt mask =
          llvm::APInt::getBitsSet(value.getBitWidth(), low, std::min(high, value.getBitWidth()));
      if (!value.intersects(mask) || outOfTime())
        return;
      value &= ~mask;
      if (Result result = trial.rerun(wanted).result; failsAlike(wanted, result))
        best_.result = std::move(result);
    };
    unsigned width = witness().inputs[name][0].getBitWidth();
    clears(0, width);
    for (unsigned low = 0; low < width; low += 8)
      clears(low, low + 8);
  }

  Fault best_;
  const Compiler& compiler_;
  const ReductionHooks& hooks_;
  KeptChild child_;
  double deadline_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::Function* function_ = nullptr;
  Size size_;
  std::vector<TraceLine> trace_;
  std::set<uint64_t> tried_;
  bool anyWitness_ = false;
  bool keepsSymptom_ = false;
  bool keepsDeadCode_ = false;
  bool isRaceFree_ = false;
  bool ranOutOfTime_ = false;
};

} // namespace

Reduction reduce(const Fault& fault, const Compiler& compiler, double seconds, const ReductionHooks& hooks) {
  return Reducer(fault, compiler, seconds, hooks).reduce();
}

Fault normalForm(const Fault& reduced, const Compiler& compiler, double seconds) {
  return Reducer(reduced, compiler, seconds, {}).normalise();
}

} // namespace wavecheck
