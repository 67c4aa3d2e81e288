#include "verify/comparisons/machine_comparison.h"

#include "semantics/ir/source.h"
#include "semantics/isa/memory.h"
#include "semantics/state/float_unit.h"
#include "support/errors.h"
#include "verify/comparisons/arguments.h"
#include "verify/comparisons/code_lines.h"
#include "verify/comparisons/emitted_data.h"
#include "verify/comparisons/surroundings.h"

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

/// A function in IR against its machine code.
class MachineComparison final : public Comparison {
public:
  MachineComparison(Graph& graph, Subject subject, const MachineFunction& code)
      : subject_(withStatedFeatures(std::move(subject))),
        abi_(describeAbi(subject_.source, subject_.target, code)), survey_(surveyFunction(subject_.source)),
        code_(code, subject_.assembly), surroundings_(graph, subject_, abi_, survey_, code_),
        arguments_(makeArguments(subject_.source, abi_, subject_.target, surroundings_.launch())) {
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
    std::vector<ArgumentBits> bits;
    bits.reserve(arguments_.size());
    for (const Described& argument : arguments_)
      bits.push_back(argument.elements);
    surroundings_.addArguments(bits);
    surroundings_.addKnowledge(arguments_);
    call_.emplace(abi_, subject_.target, surroundings_.launch(), bits, resultPointer_);
    if (comparesTraps()) {
      result_.name += " and whether it traps";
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

  Outcome runSource(Effects& effects) override {
    std::vector<Elements> arguments;
    for (const Described& argument : arguments_) {
      Elements& elements = arguments.emplace_back();
      for (Term bits : argument.elements)
        elements.push_back({bits, bits.graph().boolean(false)});
    }
    Term mode = FloatUnit(launch(), subject_.target.generation).mode();
    Term trapped = mode.graph().boolean(false);
    Elements result = runFunction(subject_.source, arguments, subject_.target, launch(), effects, &mode,
                                  survey_.traps ? &trapped : nullptr);
    Outcome outcome{result_};
    if (resultPointer_)
      storeResult(std::exchange(result, {}), effects);
    if (survey_.changesMode)
      result.push_back({mode, trapped});
    if (comparesTraps())
      result.push_back({trapped, trapped.like(0)});
    for (const Piece& piece : abi_.result)
      passThrough(piece, result[piece.element]);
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
    MachineCall::Returned returned = call_->run(
        code_, effects,
        {survey_.changesMode, survey_.wordsWrittenByLane, survey_.writtenLanes,
         subject_.source.getCallingConv() == llvm::CallingConv::AMDGPU_PS, comparesTraps(), hasQueue()});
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
  bool hasQueue() const {
    const llvm::Function& source = subject_.source;
    return launch().queuePointer && abi_.convention != Convention::Graphics &&
           !source.hasFnAttribute("amdgpu-no-queue-ptr") &&
           !source.hasFnAttribute("amdgpu-no-implicitarg-ptr");
  }

  bool comparesTraps() const { return survey_.traps && call_->showsTraps(); }

  /// Makes an element of the source's result what the caller should find, given how `piece` of it travels.
  void passThrough(const Piece& piece, Element& element) const {
    const unsigned wholeWords = llvm::alignTo(element.bits.width(), 32);
    if (piece.filling == Filling::Zeros)
      element.bits = zext(element.bits, wholeWords);
    if (piece.filling == Filling::Sign)
      element.bits = sext(element.bits, wholeWords);
    if (isWidened(piece.filling))
      element.bits = quietIfNaN({element.bits, *result_.formats[piece.element]}).bits;
    if (piece.location.kind == AbiWord::Kind::Sgpr)
      element = {readFirstLane(element.bits, launch().exec), readFirstLane(element.poison, launch().exec)};
  }

  /// A result that is too big for registers is compared as what is written through the hidden pointer.
  void storeResult(const Elements& result, Effects& effects) const {
    const std::vector<Leaf> leaves =
        leavesOf(subject_.source.getReturnType(), subject_.source.getDataLayout());
    for (size_t index = 0; index < leaves.size(); ++index) {
      if (leaves[index].bitOffset % 8 != 0)
        throw Unsupported("result in memory with elements that are not whole bytes");
      const unsigned bytes = llvm::divideCeil(leaves[index].width, 8);
      effects.store(
          {Space::Private, resultPointer_ + int64_t(leaves[index].bitOffset / 8), bytes, launch().active()},
          {zext(result[index].bits, 8 * bytes), sext(result[index].poison, bytes)});
    }
  }

  Subject subject_;
  Abi abi_;
  Survey survey_;
  MachineCode code_;
  Surroundings surroundings_;
  std::vector<Described> arguments_;
  Described result_;
  Term resultPointer_;
  std::optional<MachineCall> call_;
  std::vector<DataComparison> data_;
};

} // namespace

std::unique_ptr<Comparison> compareWithMachine(Graph& graph, const Subject& subject) {
  return std::make_unique<MachineComparison>(graph, subject, codeOf(subject));
}

} // namespace wavecheck
