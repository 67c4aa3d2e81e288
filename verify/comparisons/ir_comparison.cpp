#include "verify/comparisons/ir_comparison.h"

#include "verify/comparisons/arguments.h"
#include "verify/comparisons/ir_changes.h"
#include "verify/comparisons/ir_sides.h"
#include "verify/comparisons/ordering_log.h"
#include "verify/comparisons/surroundings.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// One value in 32 is poison in tests.
constexpr unsigned poisonBits = 5;
/// So that dynamic LDS starts at one address, however either version aligns it.
constexpr uint64_t ldsAlignment = 1024;

/// The surroundings are made for machine code. This stands in for it: each function, with no instruction.
Assembly withoutCode(const IrSubject& subject) {
  Assembly assembly;
  for (const llvm::Function* root : {&subject.before, &subject.after})
    for (const llvm::Function* function : withCallees(*root))
      assembly.functions.push_back({.name = function->getName().str(), .settings = {{".amdhsa_kernel", 1}}});
  return assembly;
}

bool isInLds(const llvm::GlobalValue* global) {
  return global->getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
}

/// What either version needs, but for LDS.
Survey surveyBoth(const IrSubject& subject) {
  Survey both = surveyFunction(subject.before);
  const Survey later = surveyFunction(subject.after);
  llvm::append_range(both.globals, later.globals);
  std::erase_if(both.globals, isInLds);
  // A pass may align a variable further if this module is what places it.
  for (const llvm::GlobalValue*& global : both.globals)
    if (const llvm::GlobalVariable* other = subject.after.getParent()->getNamedGlobal(global->getName());
        other && other->isStrongDefinitionForLinker() &&
        other->getAlign().valueOrOne() > global->getPointerAlignment(global->getDataLayout()))
      global = other;
  for (const auto need : {&Survey::usesFlatPointers, &Survey::readsRuntimeData, &Survey::changesMode,
                          &Survey::traps, &Survey::inheritsRounding})
    both.*need |= later.*need;
  both.hasAllocas = both.castsAddressSpaces = false;
  return both;
}

Abi abiOf(const IrSubject& subject, const MachineFunction& code) {
  Target target = subject.target;
  target.globalISel = true; // It passes halves as they are, signalling NaNs too.
  Abi abi = describeAbi(subject.before, target, code);
  abi.mode.reset();
  uint64_t bytes = 0;
  for (const llvm::GlobalValue* global : surveyFunction(subject.after).globals)
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global); variable && isInLds(variable))
      bytes += ldsRoomFor(*variable);
  abi.ldsBytes = std::min<uint64_t>(llvm::alignTo(bytes, ldsAlignment), own_memory::objectsStart);
  return abi;
}

class IrOrderingLog final : public OrderingLog {
public:
  IrOrderingLog(Graph& graph, Effects& inner, const IrSubject& subject)
      : OrderingLog(graph, inner), combinesLanes_(mayCombineLanes(subject.before, subject.after)),
        hasLds_(llvm::any_of(surveyFunction(subject.before).globals, isInLds)) {}

  void atInstruction(const llvm::Instruction& instruction) override {
    OrderingLog::atInstruction(instruction);
    isFence_ = llvm::isa<llvm::FenceInst>(instruction);
    const bool isForWave =
        combinesLanes_ && llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
    expect(isForWave ? "" : orderingIn(instruction), /*isPlacedAlike=*/!hasLds_);
  }

  Term synchronise(const Synchronisation& event) override {
    if (isFence_)
      logFence(event.guard);
    return OrderingLog::synchronise(event);
  }

private:
  bool combinesLanes_;
  bool hasLds_;
  bool isFence_ = false;
};

class IrComparison final : public Comparison {
public:
  IrComparison(Graph& graph, const IrSubject& pair)
      : pair_(pair), assembly_(withoutCode(pair)),
        subject_{pair.before, assembly_, pair.target, pair.knowledge},
        abi_(abiOf(pair, assembly_.functions.front())), survey_(surveyBoth(pair)),
        surroundings_(graph, subject_, abi_, survey_, MachineCode(assembly_.functions.front(), assembly_)),
        arguments_(makeArguments(pair.before, abi_, subject_.target, surroundings_.launch())),
        sides_(pair.before, pair.after, subject_.target, surroundings_.launch(), survey_.traps),
        result_(describeValue("result", pair.before.getReturnType(), pair.before.getDataLayout())) {
    std::vector<ArgumentBits> bits;
    for (const Described& argument : arguments_) {
      const bool mayBePoison =
          pair.takesPoison && !pair.knowledge && !abi_.isEntryPoint() && !abi_.arguments[bits.size()].pointee;
      bits.push_back(argument.elements);
      values_.push_back(valueOf(argument, mayBePoison));
    }
    surroundings_.addArguments(bits);
    surroundings_.addKnowledge(arguments_);
    if (survey_.changesMode)
      addToResult(" and MODE", ", i32");
    if (survey_.traps)
      addToResult(" and whether it traps", ", i1");
    if (pair.comparesOrdering)
      addToResult(" and one fence", ", i64");
  }

  const Launch& launch() const override { return surroundings_.launch(); }
  const std::vector<Described>& arguments() const override { return arguments_; }
  std::vector<CodeLine> targetLines() const override { return sides_.lines(); }
  Outcome runSource(Effects& effects) override { return run(&IrSides::runBefore, effects); }

  Outcome runTarget(Effects& effects) override {
    effects.assume("settled-values");
    effects.assume("output-attributes");
    return run(&IrSides::runAfter, effects);
  }

private:
  Outcome run(decltype(&IrSides::runBefore) side, Effects& effects) const {
    if (!pair_.comparesOrdering)
      return outcomeOf((sides_.*side)(values_, effects));
    IrOrderingLog log(*launch().graph, effects, pair_);
    Outcome outcome = outcomeOf((sides_.*side)(values_, log));
    outcome.result.elements.push_back(log.picked());
    outcome.poison.push_back(side == &IrSides::runBefore ? eq(log.picked(), 0)
                                                         : launch().graph->boolean(false));
    return outcome;
  }

  Elements valueOf(const Described& argument, bool mayBePoison) const {
    Graph& graph = *launch().graph;
    Elements value;
    for (const Term bits : argument.elements) {
      const std::string index = argument.elements.size() > 1 ? "[" + std::to_string(value.size()) + "]" : "";
      value.push_back({bits, !mayBePoison
                                 ? graph.boolean(false)
                                 : eq(graph.input(argument.name + index + std::string(poisonSuffix),
                                                  poisonBits, bits.perLane() ? Scope::Lane : Scope::Wave),
                                      -1)});
    }
    return value;
  }

  void addToResult(const char* name, const char* type) {
    result_.name += name;
    result_.type += type;
    result_.formats.emplace_back();
  }

  Outcome outcomeOf(IrExit exit) const {
    const Term never = launch().graph->boolean(false);
    if (survey_.changesMode)
      exit.result.push_back({exit.mode, exit.trapped ? exit.trapped : never});
    if (survey_.traps)
      exit.result.push_back({exit.trapped, never});
    Outcome outcome{result_};
    for (const Element& element : exit.result) {
      outcome.result.elements.push_back(element.bits);
      outcome.poison.push_back(given(launch().active(), element.poison));
    }
    return outcome;
  }

  IrSubject pair_;
  Assembly assembly_;
  Subject subject_;
  Abi abi_;
  Survey survey_;
  Surroundings surroundings_;
  std::vector<Described> arguments_;
  IrSides sides_;
  Described result_;
  std::vector<Elements> values_;
};

} // namespace

std::unique_ptr<Comparison> compareIr(Graph& graph, const IrSubject& subject) {
  requireSameInterface(subject.before, subject.after);
  return std::make_unique<IrComparison>(graph, subject);
}

} // namespace wavecheck
