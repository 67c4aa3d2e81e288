#include "verify/comparisons/target_mir_comparison.h"

#include "codegen/mir/mir_interface.h"
#include "semantics/mir/surroundings.h"
#include "semantics/term/floats.h"
#include "verify/comparisons/mir_frames.h"
#include "verify/comparisons/mir_memory.h"
#include "verify/comparisons/mir_pairing.h"
#include "verify/comparisons/rewriting_effects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;

/// Passes may swap the operands of float instructions, and with them which NaN comes out. So the sign and the
/// payload of the source's are its choice.
class AnyNaNs final : public RewritingEffects {
public:
  using RewritingEffects::RewritingEffects;

private:
  Term replaceOperator(Term original, llvm::ArrayRef<Term> operands) override {
    if (!original.is(Op::WithNaN) || dependsOn(original[1], Role::Arbitrary))
      return {};
    const Format format = FloatDetail::unpack(original.detail()).format;
    const auto fixed = int64_t(quietMask(format) | infinityBits(format));
    return withNaN({operands[0], format}, operands[1] ^ (graph_.arbitrary(original.width()) & ~fixed)).bits;
  }
};

Launch launchFor(Graph& graph, const MirSubject& subject) {
  Launch launch = ir::MirSurroundings(graph, subject.before, subject.after, subject.target).launch();
  launch.usesFlatPointers = true;
  launch.stackPointer = plainLaunch(graph).stackPointer;
  // Both versions find a variable in LDS at the same, unknown place.
  forEachOperand(subject.before, [&](const MachineOperand& operand) {
    if (operand.isGlobal() && operand.getGlobal()->getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS) {
      const llvm::GlobalValue& global = *operand.getGlobal();
      launch.symbols[global.getName().str()] =
          graph.input("@" + global.getName().str(), 16, Scope::Wave) &
          -int64_t(global.getPointerAlignment(global.getDataLayout()).value());
    }
  });
  return launch;
}

/// The numbered registers that a function writes in a last block, and does not read again.
std::set<unsigned> unusedResultsOf(const llvm::MachineFunction& function) {
  const llvm::TargetRegisterInfo* registers = function.getSubtarget().getRegisterInfo();
  std::set<unsigned> results;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    std::erase_if(results, [&](unsigned reg) { return instruction.readsRegister(reg, registers); });
    for (const MachineOperand& result : instruction.defs())
      if (result.isReg() && result.getReg().isPhysical() && !result.isDead() &&
          !instruction.isMetaInstruction() && instruction.getParent()->succ_empty() &&
          llvm::StringRef(registers->getName(result.getReg())).contains("GPR") &&
          registerOf(function, result.getReg()))
        results.insert(result.getReg().id());
  });
  return results;
}

class TargetMirComparison final : public Comparison {
public:
  TargetMirComparison(Graph& graph, const MirSubject& subject, MirScrutiny scrutiny)
      : graph_(graph), showsFreedoms_(scrutiny == MirScrutiny::ShowingFreedoms),
        logsOrdering_(scrutiny == MirScrutiny::WithExtras && ordersAccesses(subject.before) &&
                      lostOrdering(subject.before, subject.after).empty()),
        returnsMode_(returnsMode(subject)), target_(subject.target),
        before_(subject.before, target_.waveSize), after_(subject.after, target_.waveSize), lines_(after_),
        launch_(launchFor(graph, subject)), frames_(subject.before, subject.after, launch_),
        pairing_(pairOperands(subject.before, subject.after, target_.waveSize, /*onlyVirtual=*/false)),
        names_(stableNames(subject.before)) {
    declareInputs();
    if (!showsFreedoms_)
      pairUnwritten();
    if (llvm::any_of(pairing_.before.watches, [](const auto& entry) { return entry.second.isOfOneVisit; }))
      visit_ = anyOccasion(graph_);
    const bool choosesRegisters = frames_.wasLaidOut() || stageOf(subject.before) != stageOf(subject.after);
    if (scrutiny == MirScrutiny::WithExtras && !choosesRegisters)
      for (const unsigned reg : unusedResultsOf(subject.before))
        if (writes(subject.after, reg))
          pairing_.addResult(subject.before, subject.after, reg);
    bool endsProgram = false;
    forEachInstruction(subject.before, [&](const MachineInstr& each) {
      endsProgram |= opcodeName(each).starts_with("S_ENDPGM");
    });
    if (!endsProgram)
      pairing_.addResult(subject.before, subject.after,
                         physicalNamed(subject.before, target_.waveSize == 64 ? "EXEC" : "EXEC_LO"));
  }

  const Launch& launch() const override { return launch_; }
  const std::vector<Described>& arguments() const override { return arguments_; }
  std::vector<CodeLine> targetLines() const override { return lines_.all(); }

  Outcome runSource(Effects& inner) override {
    MirOrderingLog log(graph_, inner, before_);
    MemoryOperands described(graph_, logsOrdering_ ? log : inner, before_, showsFreedoms_);
    AnyNaNs effects(graph_, described);
    std::map<std::pair<unsigned, unsigned>, Term> chosen;
    const MirInputs inputs{
        .unwritten =
            [&](llvm::Register holder, unsigned word, Scope scope) {
              Term& value = chosen[{holder.id(), word}];
              return value = value ? value : unwrittenInSource(holder, word, scope);
            },
        .open = [&](unsigned width, Scope) { return graph_.arbitrary(width); },
        .frameAddress = [&](int index) { return frames_.addressOf(before_.layout().function(), index); },
        .isSource = true,
        .showsFreedoms = showsFreedoms_,
        .visit = visit_};
    const MirExit exit = before_.run(enter(effects), inputs, pairing_.before);
    effects.undefinedIf(~exit.finished);
    Outcome outcome = outcomeOf(exit, effects);
    for (std::vector<Term>* terms : {&outcome.result.elements, &outcome.poison})
      for (Term& term : *terms)
        term = effects.rewritten(term);
    if (logsOrdering_)
      addOrdering(outcome, log, eq(log.picked(), 0));
    return outcome;
  }

  Outcome runTarget(Effects& effects) override {
    effects.assume("mir-liveness");
    const llvm::MachineFunction& function = after_.layout().function();
    MirInputs inputs =
        inputsOfChecked(graph_, function, [&](int index) { return frames_.addressOf(function, index); });
    inputs.visit = visit_;
    MirOrderingLog log(graph_, effects, after_);
    const MirExit exit = after_.run(enter(logsOrdering_ ? log : effects), inputs, pairing_.after);
    Outcome outcome = outcomeOf(exit, effects);
    if (logsOrdering_)
      addOrdering(outcome, log, graph_.boolean(false));
    if (const Term yes = graph_.boolean(true); exit.finished != yes)
      outcome.preserved.push_back({"end of the program", yes, exit.finished, yes});
    return outcome;
  }

private:
  static void addOrdering(Outcome& outcome, const OrderingLog& log, Term isFree) {
    outcome.result.elements.push_back(log.picked());
    outcome.result.formats.emplace_back();
    outcome.poison.push_back(isFree);
  }

  static bool writes(const llvm::MachineFunction& function, llvm::MCRegister reg) {
    bool found = false;
    forEachInstruction(function, [&](const MachineInstr& each) {
      found |=
          !each.isMetaInstruction() && each.modifiesRegister(reg, function.getSubtarget().getRegisterInfo());
    });
    return found;
  }

  /// A Wave takes each register on entry to be the input of its name, so this gives it a hint for testing.
  void declareInputs() {
    const bool hasFloats = llvm::any_of(
        before_.instructions(), [](const MachineInstr* each) { return opcodeName(*each).contains("_F32"); });
    for (const Register& word : before_.layout().physicalWords())
      if (word.file == RegisterFile::Sgpr || isVector(word)) {
        const Term input =
            graph_.input(registerName(word), 32, isVector(word) ? Scope::Lane : Scope::Wave,
                         {isVector(word) && hasFloats ? Hint::Kind::Float : Hint::Kind::Integer});
        arguments_.push_back({registerName(word), "i32", {input}, {std::nullopt}});
      }
  }

  /// What the source leaves undefined it may choose. Tests take many of their inputs from IMPLICIT_DEF, so it
  /// chooses what the target has in the same register, or in the one that was allocated for it.
  void pairUnwritten() {
    const auto laterNames = stableNames(after_.layout().function());
    for (const auto& [id, holder] : after_.layout().holders())
      if (laterNames.contains(id))
        shared_.insert(laterNames.at(id));
    std::multimap<std::pair<bool, unsigned>, Register> allocated;
    forEachInstruction(after_.layout().function(), [&](const MachineInstr& each) {
      if (each.isImplicitDef() && each.getOperand(0).getReg().isPhysical())
        if (const std::optional<Register> reg = registerOf(*each.getMF(), each.getOperand(0).getReg()))
          allocated.emplace(std::pair(isVector(*reg), reg->count), *reg);
    });
    forEachInstruction(before_.layout().function(), [&](const MachineInstr& each) {
      if (!each.isImplicitDef())
        return;
      const llvm::Register reg = each.getOperand(0).getReg();
      const RegisterShape shape = before_.layout().shapeOf(reg);
      const std::pair kind(shape.isVector(), shape.words());
      if (const auto next = allocated.lower_bound(kind);
          next != allocated.end() && next->first == kind && !shared_.contains(names_.lookup(reg)))
        allocatedFor_[reg] = allocated.extract(next).mapped();
    });
  }

  Term unwrittenInSource(llvm::Register holder, unsigned word, Scope scope) {
    if (shared_.contains(names_.lookup(holder)))
      return graph_.input(unwrittenInput(names_.at(holder), word, scope), 32, scope, {Hint::Kind::Integer});
    const auto reg = allocatedFor_.find(holder);
    if (reg == allocatedFor_.end() || (reg->second.file != RegisterFile::Sgpr && !isVector(reg->second)))
      return graph_.arbitrary(32);
    return graph_.input(registerName({reg->second.file, reg->second.index + word}), 32, scope,
                        {Hint::Kind::Integer});
  }

  Wave enter(Effects& effects) const {
    Wave entry(target_, launch_, effects);
    for (const TargetMir* code : {&before_, &after_})
      for (const Register& word : code->layout().physicalWords())
        entry.declare(word);
    frames_.enter(entry);
    return entry;
  }

  /// A value that was never handed on counts as poison. Wide ones are compared a word at a time.
  Outcome outcomeOf(const MirExit& exit, Effects& effects) const {
    Outcome outcome;
    std::vector<std::string> names, types;
    const auto add = [&](const std::string& name, Term value, Term isMissing) {
      names.push_back(name);
      for (unsigned low = 0; low < value.width(); low += 32) {
        outcome.result.elements.push_back(extract(value, low, std::min(32U, value.width() - low)));
        outcome.result.formats.emplace_back();
        outcome.poison.push_back(given(launch_.active(), isMissing));
        types.push_back("i" + std::to_string(outcome.result.elements.back().width()));
      }
    };
    std::vector<unsigned> widths(pairing_.values.size());
    for (const auto& [instruction, watch] : pairing_.before.watches)
      widths[watch.index] = before_.layout().shapeOf(watch.place).width;
    for (const auto& [value, watched, width] : llvm::zip(pairing_.values, exit.watched, widths))
      add(value.name, watched.value ? watched.value : graph_.constant(width, 0), ~watched.wasRead);
    if (returnsMode_)
      add("MODE", exit.wave.mode(), graph_.boolean(false));
    for (const auto& [name, address] : frames_.storedWords())
      add(name, effects.load({Space::Private, address, 4, launch_.active()}).bits, graph_.boolean(false));
    outcome.result.name = names.empty() ? "result" : llvm::join(names, ", ");
    outcome.result.type = types.size() == 1 ? types[0] : "{" + llvm::join(types, ", ") + "}";
    return outcome;
  }

  Graph& graph_;
  bool showsFreedoms_;
  bool logsOrdering_;
  bool returnsMode_;
  Target target_;
  TargetMir before_;
  TargetMir after_;
  MirLines lines_;
  Launch launch_;
  MirFrames frames_;
  MirPairing pairing_;
  llvm::DenseMap<llvm::Register, std::string> names_;
  std::set<std::string> shared_;
  llvm::DenseMap<llvm::Register, Register> allocatedFor_;
  std::vector<Described> arguments_;
  Term visit_;
};

} // namespace

std::unique_ptr<Comparison> compareTargetMir(Graph& graph, const MirSubject& subject, MirScrutiny scrutiny) {
  return std::make_unique<TargetMirComparison>(graph, subject, scrutiny);
}

bool returnsMode(const MirSubject& subject) {
  const llvm::MCRegister mode = physicalNamed(subject.before, "MODE");
  bool isWritten = false, returns = false;
  for (const llvm::MachineFunction* function : {&subject.before, &subject.after})
    forEachInstruction(*function, [&](const MachineInstr& each) {
      isWritten |= each.getDesc().hasImplicitDefOfPhysReg(mode);
      returns |= function == &subject.before && isExit(each) && !opcodeName(each).starts_with("S_ENDPGM");
    });
  return isWritten && returns;
}

} // namespace wavecheck
