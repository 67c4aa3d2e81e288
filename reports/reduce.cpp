#include "reports/reduce.h"

#include "reports/reduction_steps.h"
#include "reports/trial.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

namespace wavecheck {
namespace {

/// Instructions first; then the length of the text, which flags and attributes add to.
using Size = std::pair<size_t, size_t>;

Size sizeOf(const llvm::Function& function, const std::string& text) {
  size_t instructions = function.getCallingConv() != llvm::CallingConv::C;
  for (const llvm::Function& each : *function.getParent())
    instructions += each.getInstructionCount();
  return {instructions, text.size()};
}

bool isPlainName(llvm::StringRef name) {
  return !name.empty() && !llvm::isDigit(name[0]) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
}

class Reducer {
public:
  Reducer(const Fault& fault, const Compiler& compiler, double seconds)
      : best_(fault), compiler_(compiler), deadline_(processorSeconds() + seconds) {}

  Fault run() {
    std::unique_ptr<llvm::Module> module =
        parseModule({"the input", best_.input.ir}, best_.input.flags, context_, compiler_.release());
    takeProcessorFromTriple(best_.input.flags, module->getTargetTriple().str());
    best_.input.flags.set("mtriple", tripleOf(best_.input.flags, module->getTargetTriple().str()));
    module->setTargetTriple({});
    module->setDataLayout("");
    adopt(std::move(module));

    isolateFunction();
    reduceFlags();
    compiler_.warmUp(best_.input.flags);
    tidy();
    // Holding on to the witness keeps the search from sliding to another bug while there is much to slide to.
    reduceFunction();
    if (best_.result.counterexample) {
      anyWitness_ = true;
      tried_.clear();
      reduceFunction();
      anyWitness_ = false;
    }
    reduceFlags();
    tidy();
    reduceWitness();
    return best_;
  }

private:
  bool outOfTime() const { return processorSeconds() > deadline_; }

  void adopt(std::unique_ptr<llvm::Module> module) {
    module_ = std::move(module);
    function_ = &*llvm::find_if(
        *module_, [&](const llvm::Function& each) { return displayName(each) == best_.input.function; });
    size_ = sizeOf(*function_, best_.input.ir);
  }

  /// Makes `candidate` the best so far if it fails alike.
  bool accept(const Reproducer& candidate, const Witness& witness) {
    Result wanted = best_.result;
    if (wanted.counterexample)
      wanted.counterexample->witness = witness;
    try {
      Trial trial(candidate, compiler_);
      Replay replay = trial.rerun(wanted);
      if (anyWitness_ && !failsAlike(wanted, replay.result))
        if (Result found = trial.search(); failsAlike(wanted, found))
          replay = trial.rerun(found);
      if (!failsAlike(wanted, replay.result))
        return false;
      best_ = {candidate, std::move(replay.result)};
      values_.clear();
      for (TraceLine& line : replay.sourceTrace)
        values_.emplace(line.name, std::move(line.value));
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  Witness witness() const {
    return best_.result.counterexample ? best_.result.counterexample->witness : Witness();
  }

  /// Tries an edit of a copy. Unless it is `cosmetic`, it must make the function smaller.
  bool attempt(llvm::function_ref<bool(ReductionDraft&)> edit, bool cosmetic = false) {
    llvm::ValueToValueMapTy copies;
    std::unique_ptr<llvm::Module> module = llvm::CloneModule(*module_, copies);
    llvm::Function& copy = *llvm::cast<llvm::Function>(copies[function_]);
    copies.clear();
    ReductionDraft draft(copy, witness(), values_);
    if (!edit(draft))
      return false;
    if (!cosmetic)
      draft.cleanUp();
    std::string text = printPortable(*module, compiler_.release());
    if (!cosmetic &&
        (sizeOf(draft.function(), text) >= size_ || !tried_.insert(llvm::xxh3_64bits(text)).second))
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
    if (!attempt(edit, /*cosmetic=*/true))
      best_.input.flags = before;
  }

  void tidy() {
    attempt([](ReductionDraft& draft) { return draft.renumber(), true; }, /*cosmetic=*/true);
  }

  void reduceFlags() {
    for (const LlcFlags::Flag& flag : std::vector(best_.input.flags.all())) {
      Reproducer candidate = best_.input;
      candidate.flags.erase(flag.name);
      if (flag.name != "mtriple" && flag.name != "mcpu" && !outOfTime())
        accept(candidate, witness());
    }
  }

  /// Coarse to fine: first at a few places or on large parts, and last everywhere until nothing changes.
  void reduceFunction() {
    attempt([](ReductionDraft&) { return true; });
    for (size_t stride = std::max<size_t>(size_.first / 4, 1); !outOfTime();) {
      bool changed = false;
      for (const ReductionStep& step : reductionSteps())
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
  double deadline_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::Function* function_ = nullptr;
  Size size_;
  TracedValues values_;
  std::set<uint64_t> tried_;
  bool anyWitness_ = false;
};

} // namespace

Fault reduce(const Fault& fault, const Compiler& compiler, double seconds) {
  return Reducer(fault, compiler, seconds).run();
}

} // namespace wavecheck
