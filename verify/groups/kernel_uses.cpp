#include "verify/groups/kernel_uses.h"

#include "semantics/term/matrix.h"
#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"
#include "verify/core/knowledge.h"
#include "verify/testing/step_values.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck {
namespace {

using Kind = Step::Kind;

/// Follows the source's values backwards from where they are used, round loops too.
class UseFinder {
public:
  explicit UseFinder(llvm::ArrayRef<Step> steps) : origins_(originsInLoops(steps)) {
    std::vector<Term> steering, all;
    for (const Step& step : steps) {
      for (const Carried& carried : step.carried)
        all.insert(all.end(), {carried.next.term, carried.first.term});
      if (step.reads() || step.writes() || step.kind == Kind::LoopEnd)
        steering.insert(steering.end(), {step.lanes.term, step.address.term});
      if (step.writes())
        all.push_back(step.value.term);
    }
    llvm::append_range(all, steering);
    std::erase(all, Term());
    terms = postOrder(all);
    // A choice among values by an integer comparison is a branch that the compiler has flattened.
    for (const Term term : terms)
      if (term.is(Op::Ite) && term[0].is(Op::Eq) && term[0][0].is(Op::Var))
        steering.push_back(term[0]);
    markSteering(std::move(steering));
    for (const Term term : terms)
      noteOperands(term);
    for (const Step& step : steps)
      if ((step.reads() || step.writes()) && !step.surelyOwn)
        markPointers(step);
  }

  NumberUse useOf(Term variable, const Hint& hint, unsigned width) {
    NumberUse use = uses_[variable];
    use.hint = hint;
    use.width = width;
    if (hint.kind == Hint::Kind::Float)
      use.format = hint.format;
    if (use.format && widthOf(*use.format) > width)
      use.format.reset();
    return use;
  }

  bool steers(Term term) { return uses_[term].steers; }

  /// What the accesses through a pointer have in common.
  struct Accesses {
    bool writes = false;
    std::set<const llvm::MDNode*> types; ///< Their !tbaa tags, with null for any type.
  };

  std::vector<Term> terms;
  std::map<unsigned, Accesses> accessesThrough; ///< By the id of a variable.
  std::map<Format, unsigned> formatCounts;

private:
  llvm::ArrayRef<Term> operandsOf(Term term) {
    return term.is(Op::Var) ? llvm::ArrayRef(origins_[term]) : term.operands();
  }

  void markSteering(std::vector<Term> pending) {
    while (!pending.empty()) {
      const Term term = pending.back();
      pending.pop_back();
      if (term && !std::exchange(uses_[term].steers, true) && !hasTrait(term, OpTraits::Float))
        llvm::append_range(pending, operandsOf(term));
    }
  }

  void markPointers(const Step& step) {
    // Floats are compared with a tolerance only where they lie whole.
    const std::optional<Format> format = storedFormat(step);
    const unsigned alignment =
        std::max({step.access.alignment, step.access.neededAlignment, format ? widthOf(*format) / 8 : 1});
    llvm::SmallDenseSet<unsigned, 32> seen;
    for (std::vector<Term> pending{step.access.address}; !pending.empty();) {
      const Term term = pending.back();
      pending.pop_back();
      if (!term || !seen.insert(term.id()).second ||
          !llvm::is_contained({Op::Var, Op::Add, Op::And, Op::Or, Op::Extract, Op::Concat, Op::Ite},
                              term.op()))
        continue;
      llvm::append_range(pending, llvm::drop_begin(operandsOf(term), term.is(Op::Ite) ? 1 : 0));
      if (!term.is(Op::Var))
        continue;
      NumberUse& use = uses_[term];
      use.leastAlignment = use.mostAlignment == 0 ? alignment : std::min(use.leastAlignment, alignment);
      use.mostAlignment = std::max(use.mostAlignment, alignment);
      Accesses& accesses = accessesThrough[term.id()];
      accesses.writes |= step.writes();
      accesses.types.insert(step.instruction ? step.instruction->getMetadata(llvm::LLVMContext::MD_tbaa)
                                             : nullptr);
    }
  }

  void markFloat(Term root, Format format) {
    for (std::vector<Term> pending{root}; !pending.empty();) {
      const Term term = pending.back();
      pending.pop_back();
      if (!term || std::exchange(uses_[term].format, format))
        continue;
      if (llvm::is_contained({Op::Var, Op::Extract, Op::Concat, Op::Ite}, term.op()))
        llvm::append_range(pending, llvm::drop_begin(operandsOf(term), term.is(Op::Ite) ? 1 : 0));
    }
  }

  void noteMatrices(Term product) {
    const MatrixForm form = MatrixForm::unpack(product.detail());
    for (const auto [operand, type] : llvm::zip(product.operands(), std::array{form.a, form.b, form.d}))
      if (const std::optional<Format> format = formatOf(type)) {
        // Its factors are most of what a kernel reads.
        formatCounts[*format] += operand == product[2] ? 1 : form.depth * form.itemsOfD();
        markFloat(operand, *format);
      }
  }

  void noteOperands(Term term) {
    if (term.is(Op::Matrix))
      return noteMatrices(term);
    if (term.is(Op::Eq) && term[0].is(Op::Var) && term[1].isConstant() && term[1].width() <= 64)
      uses_[term[0]].cases.push_back(term[1].value().getZExtValue());
    if (term.is(Op::Extract) && (term.width() == 8 || term.width() == 16) &&
        term.detail() % term.width() == 0) {
      unsigned& width = uses_[term[0]].fieldWidth;
      width = width == 0 ? term.width() : std::min(width, term.width());
    }
    if (!llvm::is_contained({Op::FAdd, Op::FMul, Op::FDiv, Op::Fma, Op::FMin, Op::FMax, Op::FLess},
                            term.op()))
      return;
    const Format format = FloatDetail::unpack(term.detail()).format;
    ++formatCounts[format];
    for (const Term operand : term.operands())
      markFloat(operand, format);
  }

  TermMap<NumberUse> uses_;
  TermMap<std::vector<Term>> origins_;
};

/// Buffers of different types are kept apart, since !tbaa lets the compiler take them to be.
std::vector<std::pair<size_t, size_t>> findMayAlias(llvm::ArrayRef<KernelUses::Scalar> scalars,
                                                    const UseFinder& finder, const Launch& launch) {
  std::vector<std::pair<size_t, const UseFinder::Accesses*>> pointers;
  for (const auto [index, scalar] : llvm::enumerate(scalars)) {
    const Variable& variable = scalar.input->variable;
    const auto accesses = finder.accessesThrough.find(variable.term.id());
    const auto isThis = [&](const GivenInputs::Buffer& buffer) {
      return llvm::is_contained(variablesOf(buffer.pointer), variable.term);
    };
    if (scalar.use.isBuffer() && !variable.hint.noAlias && accesses != finder.accessesThrough.end() &&
        !(launch.given && llvm::any_of(launch.given->buffers, isThis)))
      pointers.emplace_back(index, &accesses->second);
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (const auto& [written, first] : pointers)
    for (const auto& [other, second] : pointers)
      if (first->writes && (!second->writes || written < other) &&
          (first->types.contains(nullptr) || second->types.contains(nullptr) ||
           std::ranges::find_first_of(first->types, second->types) != first->types.end()))
        pairs.emplace_back(written, other);
  return pairs;
}

} // namespace

KernelUses::KernelUses(const TestPlan& plan) {
  const std::vector<Step>& steps = plan.part(Side::Source).steps;
  const GroupLaunch& group = *plan.launch.group;
  UseFinder finder(steps);

  for (const TestPlan::Input& input : plan.inputs) {
    const Variable& variable = input.variable;
    const auto field = std::ranges::find(group.inputs, variable.term, &GroupLaunch::Input::variable);
    const bool isRead = llvm::is_contained(finder.terms, variable.term);
    choosesRounding |= variable.role == Role::Option;
    if (field != group.inputs.end()) {
      launchInputs.emplace_back(&input, *field);
      readsItemId[field->axis] |= isRead && field->field == GroupLaunch::Field::ItemId;
      readsGroupId[field->axis] |= isRead && field->field == GroupLaunch::Field::GroupId;
    } else if (variable.role == Role::Input && variable.scope == Scope::Wave && input.side == Side::Source &&
               variable.term != plan.launch.exec && variable.hint.kind != Hint::Kind::Fixed &&
               (isRead || variable.name.starts_with('%'))) {
      scalars.push_back({&input, finder.useOf(variable.term, variable.hint, variable.term.width())});
    }
  }

  mayAlias = findMayAlias(scalars, finder, plan.launch);

  readerOfStep.resize(steps.size());
  for (const auto [index, step] : llvm::enumerate(steps)) {
    hasBarriers |= step.isBarrier();
    hasFences |= step.kind == Kind::Synchronise;
    hasAtomics |= step.kind == Kind::AtomicWrite;
    hasFloatAtomics |= step.kind == Kind::AtomicWrite && storedFormat(step);
    if (!step.reads() || step.surelyOwn)
      continue;
    NumberUse use = finder.useOf(step.value.term, step.access.element, 8 * elementBytesOf(step.access));
    use.isAtomic = step.kind == Kind::AtomicRead;
    const std::string name = "contents." + std::to_string(step.access.object + 1) +
                             (use.format   ? ".f"
                              : use.steers ? ".n"
                                           : ".i") +
                             std::to_string(use.width) +
                             (use.hint.kind == Hint::Kind::Integer || use.format ? "" : "p");
    readerOfStep[index] = std::ranges::find(readers, name, &Reader::name) - readers.begin();
    if (readerOfStep[index] == readers.size())
      readers.push_back({name, use});
  }
  choosesRounding |= hasFloatAtomics;

  constexpr int64_t largestConstant = 1 << 16;
  for (const Term term : finder.terms)
    for (const Term operand : term.operands())
      if (const bool compares = llvm::is_contained({Op::Eq, Op::Ult, Op::Slt}, term.op());
          (compares ||
           (finder.steers(term) && llvm::is_contained({Op::Add, Op::Mul, Op::UDiv}, term.op()))) &&
          operand.isConstant() && operand.width() > 4 && operand.width() <= 64 && !term[0].is(Op::Carry) &&
          (operand.value().abs().ult(largestConstant) || term[0].is(Op::Var)))
        constants.push_back(operand.value().getSExtValue());
  std::ranges::sort(constants);
  constants.erase(llvm::unique(constants), constants.end());
  if (constants.empty())
    constants.push_back(1);
  if (!finder.formatCounts.empty())
    commonestFormat = llvm::max_element(finder.formatCounts, llvm::less_second())->first;
}

} // namespace wavecheck
