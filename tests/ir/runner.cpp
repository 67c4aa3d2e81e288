#include "tests/ir/runner.h"

#include "semantics/ir/frame.h"
#include "semantics/term/scalar.h"
#include "semantics/term/walk.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace wavecheck {
namespace {

/// One lane's memory, in which addresses must be constants. What was never written holds its address's low
/// byte.
class ConcreteEffects : public Effects {
public:
  explicit ConcreteEffects(Graph& graph) : undefined(graph.boolean(false)), graph_(graph) {}

  Bytes load(const Access& access) override {
    std::vector<Term> bits;
    std::vector<Term> poison;
    for (unsigned index = 0; index < access.bytes; ++index) {
      bits.push_back(at(access, index).bits);
      poison.push_back(at(access, index).poison);
    }
    return {join(bits), join(poison)};
  }
  void store(const Access& access, Bytes value) override {
    for (unsigned index = 0; index < access.bytes; ++index) {
      Bytes& byte = at(access, index);
      byte = {
          ite(access.guard, extract(value.bits, 8 * index, 8), byte.bits),
          ite(access.guard, value.poison ? bit(value.poison, index) : graph_.boolean(false), byte.poison)};
    }
  }
  Term atomic(const Access& access, const std::function<Term(Term)>& update) override {
    const Term old = load(access).bits;
    store(access, {update(old)});
    return old;
  }
  void dereferenceable(const Access& access) override {
    if (!access.guard.isZero())
      notes.insert("readable:" + std::to_string(access.bytes));
  }
  Term allocate(Space /*space*/, uint64_t /*bytes*/, uint64_t /*alignment*/) override {
    return graph_.constant(32, ++objects_ << 16);
  }
  void undefinedIf(Term condition) override { undefined = undefined | condition; }
  void unmodelledIf(Term condition, std::string_view reason) override {
    if (!condition.isZero())
      throw Unsupported(std::string(reason));
  }
  void assume(std::string_view id) override { notes.emplace(id); }
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override {
    LoopState state = iteration(std::move(values));
    while (state.again.isOnes())
      state = iteration(state.values);
    return state.values;
  }

  Term undefined;
  std::set<std::string> notes;

private:
  Bytes& at(const Access& access, unsigned index) {
    const uint64_t address =
        (access.address.isConstant() ? access.address.value().getZExtValue() : 0) + index;
    const Bytes initial{graph_.constant(8, address), graph_.boolean(false)};
    return memory_.emplace(std::pair(access.space, address), initial).first->second;
  }

  Graph& graph_;
  std::map<std::pair<Space, uint64_t>, Bytes> memory_;
  uint64_t objects_ = 0;
};

std::string show(const Elements& result, Term undefined, ScalarEvaluator& evaluate) {
  if (evaluate(undefined).isOne())
    return "undefined";
  std::vector<std::string> parts;
  for (const Element& element : result)
    parts.push_back(evaluate(element.poison).isOne()
                        ? "poison"
                        : llvm::toString(evaluate(element.bits), 16, false, false, false));
  return llvm::join(parts, " ");
}

} // namespace

std::set<std::string> behaviours(const llvm::Function& function, const std::vector<llvm::APInt>& elements,
                                 Choices choices) {
  Graph graph;
  Launch launch = plainLaunch(graph);
  launch.exec = ~graph.constant(64, 0);
  launch.sharedAperture = graph.constant(32, test_layout::sharedAperture);
  launch.privateAperture = graph.constant(32, test_layout::privateAperture);
  std::vector<Elements> arguments;
  auto next = elements.begin();
  for (const llvm::Argument& argument : function.args()) {
    arguments.emplace_back(ir::flatten(*argument.getType(), function.getDataLayout()).size());
    for (Element& element : arguments.back())
      element = {graph.constant(*next++), graph.boolean(false)};
  }
  ConcreteEffects effects(graph);
  const Elements result = runFunction(function, arguments, Target{}, launch, effects);

  std::vector<Term> roots{effects.undefined};
  for (const Element& element : result)
    roots.insert(roots.end(), {element.bits, element.poison});
  std::map<unsigned, unsigned> positions;
  unsigned bits = 0;
  for (const Term variable : variablesOf(roots))
    if (dependsOn(variable, Role::Option) || (choices.doubts && dependsOn(variable, Role::Doubt)))
      positions[variable.id()] = std::exchange(bits, bits + variable.width());
  std::set<std::string> all;
  for (uint64_t choice = 0; choice < uint64_t{1} << bits; ++choice) {
    ScalarEvaluator evaluate([&](Term leaf, uint64_t /*address*/) {
      if (positions.contains(leaf.id()))
        return llvm::APInt(64, choice >> positions[leaf.id()]).trunc(leaf.width());
      const bool ones = choices.onesForArbitrary && dependsOn(leaf, Role::Arbitrary);
      return ones ? llvm::APInt::getAllOnes(leaf.width()) : llvm::APInt::getZero(leaf.width());
    });
    const std::string notes = choices.notes ? " (" + llvm::join(effects.notes, " ") + ")" : "";
    all.insert(show(result, effects.undefined, evaluate) + notes);
  }
  return all;
}

std::set<std::string> behaviours(const std::string& module, Choices choices) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto parsed = llvm::parseAssemblyString(
      "target datalayout = "
      "\"e-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-i64:64-v96:128-A5\"\n" +
          module,
      error, context);
  if (!parsed || llvm::verifyModule(*parsed, &llvm::errs()))
    return {"invalid: " + error.getMessage().str()};
  try {
    return behaviours(*parsed->getFunction("f"), {}, choices);
  } catch (const Unsupported& unsupported) {
    return {std::string("unsupported: ") + unsupported.what()};
  }
}

} // namespace wavecheck
