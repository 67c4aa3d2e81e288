#include "verify/comparisons/machine_comparison.h"

#include "semantics/ir/host.h"
#include "semantics/isa/memory.h"
#include "semantics/isa/named_instruction.h"
#include "semantics/state/float_unit.h"
#include "support/errors.h"
#include "verify/comparisons/arguments.h"
#include "verify/comparisons/chain_calls.h"
#include "verify/comparisons/code_lines.h"
#include "verify/comparisons/emitted_data.h"
#include "verify/comparisons/inline_assembly.h"
#include "verify/comparisons/lds_places.h"
#include "verify/comparisons/retry_loops.h"
#include "verify/comparisons/scratch_set_up.h"
#include "verify/comparisons/surroundings.h"
#include "verify/comparisons/unknown_call.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

const MachineFunction& codeOf(const Subject& subject) {
  const MachineFunction* code = subject.assembly.find(subject.source.getName());
  if (!code)
    throw Unsupported("function that is missing from the assembly");
  return *code;
}

/// The code's own target id says where it may be loaded. Under HSA, one that is silent on ECC runs with
/// either.
Subject withStatedFeatures(Subject subject) {
  const llvm::StringRef id = subject.assembly.targetId;
  if (id.contains(":sramecc+"))
    subject.target.features.emplace("sramecc");
  else if (id.contains("-amdhsa-") && !id.contains("sram") && subject.target.codeObjectVersion >= 4)
    subject.target.features.emplace(eitherEcc);
  return subject;
}

Survey surveyWithCalls(const llvm::Function& source, const UnknownCallees& callees) {
  Survey survey = surveyFunction(source);
  if (!callees.empty() && survey.changesMode)
    throw Unsupported("call of an unknown function beside a change of MODE");
  survey.readsRuntimeData |= !callees.empty();
  survey.calledAliases = callees.aliases();
  return survey;
}

std::string symbolOf(const llvm::GlobalValue& global) {
  return (global.hasPrivateLinkage() ? ".L" : "") + global.getName().str();
}

bool reachesItself(const MachineFunction& function, const Assembly& assembly) {
  llvm::SetVector<const MachineFunction*> reached;
  reached.insert(&function);
  for (size_t index = 0; index < reached.size(); ++index)
    for (const Instruction& instruction : reached[index]->instructions)
      for (const Operand& operand : instruction.operands)
        if (const MachineFunction* named = operand.relocation.empty() ? nullptr : assembly.find(operand.name);
            named && !reached.insert(named) && named == &function)
          return true;
  return false;
}

std::optional<UnknownCode> unknownCodeOf(const UnknownCallees& callees, const Abi& abi,
                                         const Subject& subject) {
  if (callees.empty())
    return std::nullopt;
  // A caller may rely on the registers that a function without calls leaves alone.
  for (const CallForm& form : callees.forms())
    if (const auto* callee = llvm::dyn_cast_if_present<llvm::Function>(form.callee);
        callee && callee->hasExactDefinition())
      if (const MachineFunction* code = subject.assembly.find(symbolOf(*callee));
          code && !reachesItself(*code, subject.assembly))
        throw Unsupported("recursion that llc removed");
  UnknownCode code{.registers = registersOfCalls(callees, abi, subject.target)};
  for (const llvm::Function* function : callees.followed())
    code.followed.insert(symbolOf(*function));
  return code;
}

class MachineHost final : public ir::Host {
public:
  MachineHost(const UnknownCallees& callees, std::optional<UnknownCalls>& calls, const ChainCalls& chains)
      : callees_(callees), calls_(calls), chains_(chains) {}

  bool isUnknown(const llvm::CallBase& call) const override { return callees_.formOf(call) != nullptr; }
  Elements callUnknown(const llvm::CallBase& call, Term pointer, const ir::Operation& operation) override {
    return calls_->callFromSource(call, pointer, operation);
  }
  Elements runAssembly(const llvm::CallBase& call, const ir::Operation& operation) override {
    return runInlineAssembly(call, operation);
  }
  void chain(const ir::Operation& operation) override { chains_.makeFromSource(operation); }

private:
  const UnknownCallees& callees_;
  std::optional<UnknownCalls>& calls_;
  const ChainCalls& chains_;
};

/// A function in IR against its machine code.
class MachineComparison final : public Comparison {
public:
  MachineComparison(Graph& graph, Subject subject, const MachineFunction& code, const LdsPlaces& lds)
      : subject_(withStatedFeatures(std::move(subject))),
        abi_(describeAbi(subject_.source, subject_.target, code)), callees_(subject_.source, subject_.target),
        chains_(subject_.source), survey_(surveyWithCalls(subject_.source, callees_)),
        code_(code, subject_.assembly, unknownCodeOf(callees_, abi_, subject_)),
        surroundings_(graph, subject_, abi_, survey_, code_),
        arguments_(makeArguments(subject_.source, abi_, subject_.target, surroundings_.launch())),
        ldsKernel_(lds.kernel) {
    for (const auto& [name, address] : lds.addresses)
      surroundings_.placeLdsVariable(name, address);
    const llvm::DataLayout& layout = subject_.source.getDataLayout();
    llvm::Type* type = subject_.source.getReturnType();
    if (abi_.resultPointer)
      resultPointer_ = graph.input("result-pointer", 32, Scope::Lane, {Hint::Kind::PrivatePointer}) &
                       -int64_t(layout.getPrefTypeAlign(type).value());
    result_ =
        describeValue("result", resultPointer_ ? llvm::Type::getVoidTy(type->getContext()) : type, layout);
    if (survey_.changesMode) {
      result_.name += " and MODE";
      result_.type += ", i32";
      result_.formats.emplace_back();
    }
    surroundings_.matchInitialExec(arguments_);
    std::vector<ArgumentBits> bits;
    bits.reserve(arguments_.size());
    for (const Described& argument : arguments_)
      bits.push_back(argument.elements);
    surroundings_.addArguments(bits);
    surroundings_.addKnowledge(arguments_);
    call_.emplace(abi_, subject_.target, surroundings_.launch(), bits, resultPointer_);
    surroundings_.addMachineRules(scratchSetUpOf(subject_.source, abi_, subject_.target, *call_),
                                  usableStackBytes());
    if (comparesTraps()) {
      result_.name += " and whether it traps";
      result_.type += ", i1";
      result_.formats.emplace_back();
    }
    if (comparesLives()) {
      result_.name += " and whether the lane is alive";
      result_.type += ", i1";
      result_.formats.emplace_back();
    }
    // The code may also read variables that the source does not name.
    for (const llvm::GlobalVariable& variable : subject_.source.getParent()->globals())
      if (launch().symbols.contains(std::string_view(variable.getName())))
        data_.push_back(compareEmittedData(variable, subject_.assembly));
  }

  const Launch& launch() const override { return surroundings_.launch(); }
  const std::vector<Described>& arguments() const override { return arguments_; }
  std::vector<CodeLine> targetLines() const override { return reachableLines(code_, abi_); }
  bool remembersTries(bool sourceHasLoop) const override {
    return llvm::any_of(llvm::make_second_range(code_.functions()), [&](const FunctionBlocks& function) {
      return wavecheck::remembersTries(function, subject_.target, /*onlyInnermost=*/sourceHasLoop);
    });
  }

  Outcome runSource(Effects& effects) override {
    std::vector<Elements> arguments;
    for (const Described& argument : arguments_) {
      Elements& elements = arguments.emplace_back();
      for (Term bits : argument.elements)
        elements.push_back({bits, bits.graph().boolean(false)});
    }
    Term mode = FloatUnit(launch(), subject_.target.generation).mode();
    Term trapped = mode.graph().boolean(false);
    Term alive = ~trapped;
    std::optional<UnknownCalls> calls;
    MachineHost host(callees_, calls, chains_);
    ir::Context context(subject_.target, launch(), withCalls(calls, Side::Source, effects));
    context.runInstruction = [&](const std::string& text, Term operand) {
      Wave wave(context.target, context.launch, context.effects);
      wave.setExec(ballot(context.guard));
      runNamedInstruction(wave, text, operand);
    };
    Elements result = ir::runFunction(subject_.source, arguments, context,
                                      {&mode, survey_.traps ? &trapped : nullptr, &host,
                                       abi_.convention == Convention::Shader ? &alive : nullptr});
    Outcome outcome{result_};
    if (resultPointer_)
      storeInMemory(std::exchange(result, {}), context.effects);
    if (survey_.changesMode)
      result.push_back({mode, trapped});
    if (comparesTraps())
      result.push_back({trapped, trapped.like(0)});
    if (comparesLives())
      result.push_back({alive, trapped});
    for (const Piece& piece : abi_.result)
      passThrough(piece, result[piece.element], survey_.kills ? alive : Term());
    for (const Element& element : result) {
      outcome.result.elements.push_back(element.bits);
      outcome.poison.push_back(element.poison);
    }
    return outcome;
  }

  Outcome runTarget(Effects& effects) override {
    const auto widened = [](const Piece& piece) { return isWidened(piece.filling); };
    if (llvm::any_of(abi_.arguments,
                     [&](const ArgumentLayout& layout) { return llvm::any_of(layout.pieces, widened); }))
      effects.assume("exact-half-arguments");
    std::optional<UnknownCalls> calls;
    Effects& watched = withCalls(calls, Side::Target, effects);
    MachineCall::UnknownCall callUnknown, chain;
    if (!chains_.empty())
      chain = std::bind_front(&ChainCalls::makeFromCode, &chains_);
    if (calls)
      callUnknown = std::bind_front(&UnknownCalls::callFromCode, &*calls);
    MachineCall::Returned returned =
        call_->run(code_, watched,
                   {survey_.changesMode, survey_.wordsWrittenByLane, survey_.writtenLanes,
                    subject_.source.getCallingConv() == llvm::CallingConv::AMDGPU_PS, comparesTraps(),
                    hasQueue(), survey_.kills, !survey_.setsExec.empty(), ldsKernel_, lanesKnownWritten()},
                   callUnknown, chain);
    Outcome outcome{result_, {}, std::move(returned.preserved)};
    outcome.result.elements = std::move(returned.elements);
    Graph& graph = *launch().graph;
    for (const auto& [fault, isComplete] : data_) {
      if (!isComplete)
        effects.assume("data-as-declared");
      if (fault)
        outcome.preserved.push_back({fault->what, graph.constant(64, fault->expected),
                                     graph.constant(64, fault->actual), launch().active()});
    }
    return outcome;
  }

private:
  /// The effects for a side to run on. It fills in `calls` if the source calls unknown functions.
  Effects& withCalls(std::optional<UnknownCalls>& calls, Side side, Effects& effects) const {
    return callees_.empty() ? effects : calls.emplace(callees_, abi_, launch(), side, effects).effects();
  }

  /// Arguments on the stack are counted in their callee's frame, which may not be known.
  std::optional<uint32_t> usableStackBytes() const {
    if (!subject_.declaredStackBytes)
      return std::nullopt;
    unsigned passedWords = 0;
    for (const CallForm& form : callees_.forms())
      passedWords = std::max(passedWords, form.abi.stackWords);
    return std::max(*subject_.declaredStackBytes, 4 * abi_.stackWords) + 4 * passedWords;
  }

  /// The lanes that llvm.amdgcn.writelane is given as constants or arguments, if not all are constants.
  Term lanesKnownWritten() const {
    if (survey_.writtenLanes != ~uint64_t{0})
      return {};
    const Term exec = launch().exec;
    Term lanes = exec.like(0);
    for (const llvm::Value* operand : survey_.laneOperands) {
      Term lane;
      if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(operand))
        lane = exec.graph().constant(32, number->getZExtValue());
      if (const auto* argument = llvm::dyn_cast<llvm::Argument>(operand);
          argument && argument->getParent() == &subject_.source)
        lane = readFirstLane(arguments_[argument->getArgNo()].elements[0], exec);
      if (lane)
        lanes = lanes | ballot(eq(laneId(exec.graph()), lane & (exec.width() - 1)));
    }
    return lanes;
  }

  bool hasQueue() const {
    const llvm::Function& source = subject_.source;
    return launch().queuePointer && abi_.convention != Convention::Graphics &&
           !source.hasFnAttribute("amdgpu-no-queue-ptr") &&
           !source.hasFnAttribute("amdgpu-no-implicitarg-ptr");
  }

  bool comparesTraps() const { return survey_.traps && call_->showsTraps(); }
  bool comparesLives() const { return survey_.kills && call_->hasEpilog(); }

  /// Makes an element of the source's result what the caller should find, given how `piece` of it travels.
  void passThrough(const Piece& piece, Element& element, Term alive) const {
    element.bits = asPassed(piece, element.bits, result_.formats[piece.element]);
    if (piece.location.kind != AbiWord::Kind::Sgpr)
      return;
    const Term lanes = alive ? ballot(launch().active() & alive) : launch().exec;
    element = {readFirstLane(element.bits, lanes), readFirstLane(element.poison, lanes) | eq(lanes, 0)};
  }

  /// A result that is too big for registers is compared as what is written through the hidden pointer.
  void storeInMemory(const Elements& result, Effects& effects) const {
    std::vector<Term> bits, poison;
    for (const Element& element : result) {
      bits.push_back(element.bits);
      poison.push_back(element.poison);
    }
    storeResult(effects, resultPointer_, launch().active(),
                leavesOf(subject_.source.getReturnType(), subject_.source.getDataLayout()), bits, poison);
  }

  Subject subject_;
  Abi abi_;
  UnknownCallees callees_;
  ChainCalls chains_;
  Survey survey_;
  MachineCode code_;
  Surroundings surroundings_;
  std::vector<Described> arguments_;
  std::optional<uint32_t> ldsKernel_;
  Described result_;
  Term resultPointer_;
  std::optional<MachineCall> call_;
  std::vector<DataComparison> data_;
};

} // namespace

std::unique_ptr<Comparison> compareWithMachine(Graph& graph, const Subject& subject) {
  const auto compare = [&](Graph& into, const LdsPlaces& lds) -> std::unique_ptr<Comparison> {
    return std::make_unique<MachineComparison>(into, subject, codeOf(subject), lds);
  };
  return compare(graph, findLdsPlaces(subject, compare));
}

} // namespace wavecheck
