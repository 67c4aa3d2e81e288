#include "verify/comparisons/ir_sides.h"

#include "semantics/ir/frame.h"
#include "semantics/state/float_unit.h"
#include "verify/comparisons/dead_stores.h"
#include "verify/comparisons/ir_changes.h"
#include "verify/comparisons/rewriting_effects.h"
#include "verify/core/terms.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace wavecheck {
namespace {

/// No variable lies at LDS address 0, which IR calls null.
constexpr uint64_t firstLdsAddress = 16;

/// What an instruction has in common with its counterpart after a pass: its operation and its name.
std::string siteOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  std::string site = call && call->getCalledFunction() ? call->getCalledFunction()->getName().str()
                                                       : instruction.getOpcodeName();
  if (instruction.hasName())
    site += "." + instruction.getName().str();
  std::ranges::replace_if(site, [](char c) { return !llvm::isAlnum(c) && c != '.'; }, '_');
  return site;
}

std::map<std::string, unsigned> countSites(const llvm::Function& root) {
  std::map<std::string, unsigned> counts;
  for (const llvm::Function* function : withCallees(root))
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      ++counts[siteOf(instruction)];
  return counts;
}

/// Names the choices of one run, each differently, by the instruction that makes them.
class NamingEffects : public RewritingEffects {
public:
  using RewritingEffects::RewritingEffects;

  void atInstruction(const llvm::Instruction& instruction) override {
    RewritingEffects::atInstruction(instruction);
    instruction_ = &instruction;
  }

protected:
  std::string site() const { return instruction_ ? siteOf(*instruction_) : "entry"; }

  /// A choice is the same in all lanes, as LLVM's uniformity analysis takes it to be.
  Term inputFor(Term choice) {
    const std::string kind = std::string(choicePrefix) + site() +
                             (dependsOn(choice, Role::Option) ? ".o" : ".b") + std::to_string(choice.width());
    return graph_.input(kind + "." + std::to_string(made_[kind]++), choice.width(), Scope::Wave);
  }

  const llvm::Instruction* instruction_ = nullptr;

private:
  std::map<std::string, unsigned> made_;
};

IrExit run(const llvm::Function& function, llvm::ArrayRef<Elements> arguments, ir::Context& context,
           RewritingEffects& effects, bool comparesTraps) {
  if (comparesTraps)
    context.trapped = context.graph.boolean(false);
  ir::Globals globals(context, function);
  IrExit exit{ir::Frame(context, globals, function, nullptr, nullptr).run(arguments)};
  for (Element& element : exit.result)
    element = {effects.rewritten(element.bits), effects.rewritten(element.poison)};
  exit.mode = context.changedMode ? effects.rewritten(context.changedMode)
                                  : FloatUnit(context.launch, context.target.generation).mode();
  exit.trapped = effects.rewritten(context.trapped);
  return exit;
}

} // namespace

class IrSides::EarlierEffects final : public NamingEffects {
public:
  EarlierEffects(const IrSides& sides, Effects& inner)
      : NamingEffects(*sides.launch_.graph, inner), sides_(sides) {}

private:
  /// Other arbitrary bits, such as a NaN's payload, are matched by the prover from where they stand.
  Term replaceChoice(Term choice) override {
    const bool isOption = dependsOn(choice, Role::Option);
    if (!instruction_ || dependsOn(choice, Role::Doubt) ||
        (!isOption && !llvm::isa<llvm::FreezeInst>(instruction_)) || !sides_.sharedSites_.contains(site()))
      return {};
    return inputFor(choice) ^ (isOption ? graph_.option(choice.width()) : graph_.arbitrary(choice.width()));
  }

  const IrSides& sides_;
};

class IrSides::LaterEffects final : public NamingEffects {
public:
  LaterEffects(const IrSides& sides, Effects& inner)
      : NamingEffects(*sides.launch_.graph, inner), sides_(sides) {}

  const ir::Context* context = nullptr;

  void atInstruction(const llvm::Instruction& instruction) override {
    NamingEffects::atInstruction(instruction);
    line_ = sides_.lineOf_.lookup(&instruction);
    atLine(line_, ballot(context->guard));
  }

  Bytes load(const Access& access) override { return NamingEffects::load(asMade(access)); }

  void store(const Access& access, Bytes value) override {
    // A run of a whole group follows no poison on this side, so there it shows as other bits.
    if (NamingEffects::estimatesRewrites() && value.poison)
      value.bits = value.bits ^ spreadToBytes(value.poison);
    NamingEffects::store(asMade(access), value);
  }

  Term atomic(const Access& access, const std::function<Term(Term)>& update) override {
    return NamingEffects::atomic(asMade(access), update);
  }

  bool estimatesRewrites() const override {
    return NamingEffects::estimatesRewrites() && sides_.sharedSites_.contains(site());
  }

  void dereferenceable(const Access& /*access*/) override {}
  void indexEscapesIf(Term /*condition*/) override {}

  Term allocate(Space space, uint64_t bytes, uint64_t alignment) override {
    if (space != Space::Local)
      return NamingEffects::allocate(space, bytes, alignment);
    const uint64_t address = llvm::alignTo(ldsEnd_, alignment);
    ldsEnd_ = address + bytes;
    assert(ldsEnd_ <= sides_.launch_.staticLdsBytes);
    return graph_.constant(32, address);
  }

  void undefinedIf(Term condition) override {
    const std::string_view text = line_ == 0 ? "" : sides_.lines_[line_ - 1].text;
    faultIf(condition, "undefined behaviour that the source does not have" +
                           (text.empty() ? ", on entry" : ", at `" + std::string(text) + "`"));
  }

  void trace(const TraceNote& note) override {
    NamingEffects::trace({note.instruction, line_, note.name, note.value, note.guard});
  }

private:
  /// Some doubts are about how much a later pass may rewrite. Not rewriting is always allowed, so a
  /// difference that shows then is sure.
  Term replaceChoice(Term choice) override {
    if (!dependsOn(choice, Role::Doubt))
      return inputFor(choice);
    const std::string id = doubtId(graph_.variable(choice));
    if (!llvm::is_contained({"no-fast-math-rewrites", "math-tolerances", "trig-in-turns"},
                            llvm::StringRef(id)))
      return {};
    assume(id);
    return choice.like(0);
  }

  /// An access without the promises that only the source may make. Its alignment is a rule to keep.
  static Access asMade(const Access& access) {
    Access made = access;
    made.neededAlignment = std::max(access.alignment, access.neededAlignment);
    made.invariant = made.noAlias = false;
    return made;
  }

  const IrSides& sides_;
  unsigned line_ = 0;
  uint64_t ldsEnd_ = firstLdsAddress;
};

IrSides::IrSides(const llvm::Function& before, const llvm::Function& after, const Target& target,
                 const Launch& launch, bool comparesTraps)
    : before_(before), after_(after), target_(target), launch_(launch), comparesTraps_(comparesTraps) {
  const std::map<std::string, unsigned> later = countSites(after);
  for (const auto& [site, count] : countSites(before))
    if (const auto found = later.find(site); found != later.end() && found->second == count)
      sharedSites_.insert(site);

  llvm::ModuleSlotTracker slots(after.getParent(), /*ShouldInitializeAllMetadata=*/false);
  for (const llvm::Function* function : withCallees(after))
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      std::string& text = texts_.emplace_back();
      llvm::raw_string_ostream out(text);
      instruction.print(out, slots);
      lineOf_[&instruction] = lines_.size() + 1;
      lines_.push_back(
          {unsigned(lines_.size() + 1), llvm::StringRef(text).ltrim(), !instruction.getPrevNode(),
           llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)});
    }
}

IrExit IrSides::runBefore(llvm::ArrayRef<Elements> arguments, Effects& effects) const {
  std::optional<DeadStores> dead;
  if (hasDeadArguments(before_)) {
    std::vector<Term> pointers;
    for (const Elements& argument : arguments)
      pointers.push_back(argument.empty() ? Term() : argument[0].bits);
    dead.emplace(*launch_.graph, effects, before_, std::move(pointers));
  }
  EarlierEffects earlier(*this, dead ? *dead : effects);
  ir::Context context(target_, launch_, earlier);
  IrExit exit = run(before_, arguments, context, earlier, comparesTraps_);
  if (dead)
    dead->poisonAll();
  return exit;
}

IrExit IrSides::runAfter(llvm::ArrayRef<Elements> arguments, Effects& effects) const {
  LaterEffects later(*this, effects);
  ir::Context context(target_, launch_, later);
  later.context = &context;
  return run(after_, arguments, context, later, comparesTraps_);
}

uint64_t ldsRoomFor(const llvm::GlobalVariable& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  llvm::Type* type = variable.getValueType();
  return !type->isSized() ? 0
                          : firstLdsAddress + layout.getTypeAllocSize(type) +
                                layout.getValueOrABITypeAlignment(variable.getAlign(), type).value();
}

} // namespace wavecheck
