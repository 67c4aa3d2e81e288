#include "semantics/mir/target_mir.h"

#include "codegen/mir/mir_interface.h"
#include "semantics/mir/target_pseudos.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

namespace wavecheck {
namespace {

using llvm::MachineBasicBlock;
using llvm::MachineInstr;
using llvm::MachineOperand;

bool isOnlyComments(llvm::StringRef text) {
  return llvm::all_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    line = line.trim();
    return line.empty() || line.starts_with(";") || line.starts_with("//") || line.starts_with("#");
  });
}

/// Whether the lanes that an instruction rejoins are known at the start of its block, once the PHIs have run.
bool rejoinsAtStart(const MachineInstr& instruction) {
  const auto writesMask = [&](const MachineInstr& earlier) {
    return !earlier.isPHI() &&
           earlier.modifiesRegister(rejoinedLanes(instruction).getReg(),
                                    instruction.getMF()->getSubtarget().getRegisterInfo());
  };
  return rejoinsLanes(instruction) &&
         std::none_of(instruction.getParent()->instr_begin(), instruction.getIterator(), writesMask);
}

} // namespace

bool isMarker(const MachineInstr& instruction) {
  if (instruction.isInlineAsm())
    return isOnlyComments(instruction.getOperand(0).getSymbolName());
  return opcodeName(instruction) == "S_NOP" && instruction.getNumOperands() > 1;
}

bool isExit(const MachineInstr& instruction) {
  return instruction.getDesc().isReturn() && !instruction.getDesc().isCall();
}

class TargetMir::Walk {
public:
  Walk(const TargetMir& code, const Wave& entry, const MirInputs& inputs, const MirProbes& probes)
      : code_(code), layout_(code.layout_), entry_(entry), inputs_(inputs), probes_(probes) {
    for (const MachineBasicBlock& block : layout_.function()) {
      numbers_[&block] = blocks_.size();
      blocks_.push_back(&block);
    }
  }

  MirExit run() const {
    Wave start = entry_;
    for (const Register& word : layout_.physicalWords())
      start.declare(word);
    start.state().resize(watchSlot(probes_.watchCount));
    for (const auto& [id, holder] : layout_.holders())
      for (unsigned word = 0; word < holder.shape.words(); ++word)
        start.state()[holder.slot + word] =
            inputs_.unwritten(id, word, holder.shape.isVector() ? Scope::Lane : Scope::Wave);
    for (size_t index = 0; index < probes_.watchCount; ++index) {
      start.state()[watchSlot(index) + 1] = start.graph().boolean(false);
      start.state()[watchSlot(index) + 2] = start.graph().constant(32, 0);
    }

    std::vector<std::vector<size_t>> successors(blocks_.size());
    for (auto [block, next] : llvm::zip(blocks_, successors))
      for (const MachineBasicBlock* successor : block->successors())
        next.push_back(numbers_.at(successor));
    const auto meaning = [&](size_t block, Term guard, State state) {
      return runBlock(*blocks_[block], waveAt(guard, std::move(state)));
    };
    const Arrival end = walkBlocks(successors, {start.guard(), start.state()}, meaning, start.effects());
    MirExit exit{end.guard ? waveAt(end.guard, end.state) : start,
                 end.guard ? end.guard : start.graph().boolean(false)};
    for (size_t index = 0; index < probes_.watchCount; ++index)
      exit.watched.push_back({exit.wave.state()[watchSlot(index)], exit.wave.state()[watchSlot(index) + 1]});
    return exit;
  }

private:
  /// A watch keeps its value, whether it was read, and a count of visits.
  size_t watchSlot(size_t index) const { return layout_.slotCount() + 3 * index; }

  Wave waveAt(Term guard, State state) const {
    return {entry_.target(), entry_.launch(), entry_.effects(), guard, std::move(state)};
  }

  void watch(const MachineInstr* instruction, MirValues& values) const {
    Wave& wave = values.wave();
    for (auto [entry, end] = probes_.watches.equal_range(instruction); entry != end; ++entry) {
      const auto& [index, place, isOfOneVisit] = entry->second;
      // A pass may leave other lanes on at the end, when no instruction is left to see them.
      const bool inEveryLane =
          !values.shapeOf(place).isVector() || (!inputs_.isSource && (!instruction || isExit(*instruction)));
      Term lanes = inEveryLane ? wave.graph().boolean(true) : wave.active();
      const Term value = given(lanes, values.get(place));
      Term* kept = &wave.state()[watchSlot(index)];
      if (isOfOneVisit)
        lanes = lanes & eq(std::exchange(kept[2], kept[2] + zext(lanes, 32)), inputs_.visit);
      kept[0] = kept[0] ? ite(lanes, value, kept[0]) : value;
      kept[1] = kept[1] | lanes;
    }
  }

  void mark(const MachineInstr& marker, MirValues& values) const {
    watch(&marker, values);
    for (const MachineOperand& result : marker.all_defs()) {
      const auto input = probes_.inputs.find(&result);
      if (result.isTied())
        values.define(result,
                      values.read(marker.getOperand(marker.findTiedOperandIdx(result.getOperandNo())), 32));
      else if (input != probes_.inputs.end())
        values.define(
            result, values.wave().graph().input(input->second, values.shapeOf(result).width,
                                                values.shapeOf(result).isVector() ? Scope::Lane : Scope::Wave,
                                                {Hint::Kind::Integer}));
    }
  }

  /// A PHI on vector registers is a copy in each predecessor, and one more once lanes have rejoined.
  void enter(const MachineBasicBlock& block, MirValues& values) const {
    const auto takeIncoming = [&](bool byLane) {
      for (const MachineInstr& phi : block.phis())
        if (isByLane(phi) == byLane)
          values.copy(phi.getOperand(0), given(values.wave().active(), values.get(layout_.incomingOf(phi))));
    };
    takeIncoming(false);
    for (const MachineInstr& instruction : block.instrs())
      if (rejoinsAtStart(instruction))
        values.wave().setExec(values.wave().exec() |
                              zext(values.get(rejoinedLanes(instruction), 32), values.wave().exec().width()));
    takeIncoming(true);
  }

  bool isByLane(const MachineInstr& phi) const {
    const RegisterShape shape = layout_.shapeOf(phi.getOperand(0));
    return shape.isVector() || shape.isLaneBits;
  }

  /// Lanes of `exec` that are off from here may be on again in any successor, whichever the wave goes to.
  Edge edgeTo(const MachineBasicBlock& from, const MachineBasicBlock& to, Term condition, Wave wave,
              Term exec) const {
    if (!from.isSuccessor(&to))
      throw Unsupported("branch to a block that is no successor");
    MirValues values(layout_, inputs_, wave);
    const Term leaving = wave.exec();
    wave.setExec(exec);
    for (const MachineBasicBlock* successor : from.successors())
      for (const MachineInstr& phi : successor->phis())
        for (unsigned index = 1; index < phi.getNumOperands(); index += 2)
          if (phi.getOperand(index + 1).getMBB() == &from && (successor == &to || isByLane(phi)))
            values.copy(layout_.incomingOf(phi), values.read(phi.getOperand(index), 32));
    wave.setExec(leaving);
    return {numbers_.at(&to), condition, std::move(wave.state())};
  }

  /// Returns the condition on which it branches, if it can.
  Term apply(const MachineInstr& instruction, MirValues& values) const {
    const Wave& wave = values.wave();
    if (const unsigned line = code_.lines_.lookup(&instruction))
      wave.effects().atLine(
          line, ite(wave.guard(), instruction.mayStore() ? wave.exec() : wave.exec().like(-1), 0));
    if (inputs_.showsFreedoms) {
      openUndefined(instruction, values);
      noteUntrueFlags(instruction, values);
    }
    if (const auto printed = code_.printed_.find(&instruction); printed != code_.printed_.end())
      values.execute(printed->second);
    else if (isMarker(instruction))
      mark(instruction, values);
    else if (const PseudoMeaning meaning = meaningOfPseudo(instruction)) {
      const Term taken = meaning(instruction, values);
      clobberConditions(instruction, values.wave());
      return taken;
    }
    return {};
  }

  /// A pseudo-instruction that defines SCC or VCC leaves there whatever its expansion does.
  void clobberConditions(const MachineInstr& pseudo, Wave& wave) const {
    for (const llvm::MCPhysReg reg : pseudo.getDesc().implicit_defs()) {
      const llvm::StringRef name = pseudo.getMF()->getSubtarget().getRegisterInfo()->getName(reg);
      const auto anything = [&](unsigned width) {
        return inputs_.isSource ? inputs_.open(width, Scope::Wave)
                                : wave.graph().input(name.lower() + ".after." +
                                                         std::to_string(code_.lines_.lookup(&pseudo)),
                                                     width, Scope::Wave);
      };
      if (name == "SCC")
        wave.setScc(anything(1));
      else if (name == "VCC")
        wave.setVcc(anything(wave.graph().waveSize()));
    }
  }

  /// Otherwise a physical register keeps its bits through `undef`, IMPLICIT_DEF and KILL.
  void openUndefined(const MachineInstr& instruction, MirValues& values) const {
    if (isMarker(instruction) || isExit(instruction))
      return;
    std::vector<std::pair<MirPlace, Term>> kept;
    for (const MachineOperand& use : instruction.all_uses())
      if (instruction.isKill() && use.getReg() && !use.isUndef())
        kept.emplace_back(use, values.get(MirPlace(use)));
    for (const MachineOperand& operand : instruction.operands())
      if (operand.isReg() && operand.getReg() &&
          (operand.isDef() ? instruction.isKill() || instruction.isImplicitDef()
                           : operand.isUndef() && operand.getReg().isPhysical()))
        values.copy(operand, inputs_.open(values.shapeOf(operand).width, Scope::Wave));
    for (const auto& [place, value] : kept)
      values.set(place, value);
  }

  static void noteUntrueFlags(const MachineInstr& instruction, const MirValues& values) {
    if (instruction.getFlags() == 0 || !isSumOrUnion(instruction))
      return;
    const Wave& wave = values.wave();
    const unsigned width = values.shapeOf(instruction.getOperand(0)).width,
                   first = instruction.getNumExplicitDefs();
    const Term a = zext(values.read(instruction.getOperand(first), width), width),
               b = zext(values.read(instruction.getOperand(first + 1), width), width), sum = a + b;
    for (const auto& [flag, isUntrue] : {std::pair(MachineInstr::NoUWrap, ult(sum, a)),
                                         std::pair(MachineInstr::NoSWrap, signBit((a ^ sum) & (b ^ sum))),
                                         std::pair(MachineInstr::Disjoint, ne(a & b, 0))})
      if (instruction.getFlag(flag))
        wave.effects().trace({"", 0, std::string(untrueFlagsNote), sum, wave.guard() & isUntrue});
  }

  std::vector<Edge> runBlock(const MachineBasicBlock& block, Wave wave) const {
    MirValues values(layout_, inputs_, wave);
    enter(block, values);
    std::vector<Edge> edges;
    Term remaining = wave.graph().boolean(true);
    Term exec; // As it was before the terminators.
    const MachineInstr* exit = nullptr;
    for (const MachineInstr& instruction : block.instrs()) {
      if (remaining.isZero() || exit)
        break;
      if (!exec && instruction.getDesc().isTerminator())
        exec = wave.exec();
      exit = isExit(instruction) ? &instruction : nullptr;
      if (const Term taken = apply(instruction, values)) {
        const MachineOperand* target =
            llvm::find_if(instruction.operands(), [](const MachineOperand& each) { return each.isMBB(); });
        edges.push_back(edgeTo(block, *target->getMBB(), remaining & taken, wave, exec));
        remaining = remaining & ~taken;
        wave.setGuard(wave.guard() & ~taken);
      }
    }
    if (remaining.isZero())
      return edges;
    if (const MachineBasicBlock* next = block.getNextNode(); !exit && next && block.isSuccessor(next)) {
      edges.push_back(edgeTo(block, *next, remaining, wave, exec ? exec : wave.exec()));
    } else {
      // Tests of one pass often end without a return.
      watch(exit, values);
      edges.push_back({blocks_.size(), remaining, std::move(wave.state())});
    }
    return edges;
  }

  const TargetMir& code_;
  const MirLayout& layout_;
  const Wave& entry_;
  const MirInputs& inputs_;
  const MirProbes& probes_;
  std::vector<const MachineBasicBlock*> blocks_;
  llvm::DenseMap<const MachineBasicBlock*, size_t> numbers_;
};

TargetMir::TargetMir(const llvm::MachineFunction& function, unsigned waveSize) : layout_(function, waveSize) {
  if (function.empty())
    throw Unsupported("MIR function without a body");
  std::vector<const MachineInstr*> real;
  forEachInstruction(function, [&](const MachineInstr& instruction) {
    if (instruction.getDesc().isCall() || opcodeName(instruction).starts_with("ADJCALLSTACK"))
      throw Unsupported("call in MIR");
    if (instruction.isInlineAsm() && !isMarker(instruction))
      throw Unsupported("inline assembly in MIR");
    if (instruction.isPHI() || instruction.isMetaInstruction())
      return;
    instructions_.push_back(&instruction);
    lines_[&instruction] = instructions_.size();
    if (!isMarker(instruction) && !isExit(instruction) && !meaningOfPseudo(instruction))
      real.push_back(&instruction);
  });
  std::vector<PrintedInstruction> printed = printWithStandIns(real, waveSize);
  for (auto [instruction, each] : llvm::zip(real, printed)) {
    each.assembly.line = lines_[instruction];
    printed_[instruction] = std::move(each);
  }
}

MirExit TargetMir::run(const Wave& entry, const MirInputs& inputs, const MirProbes& probes) const {
  try {
    return Walk(*this, entry, inputs, probes).run();
  } catch (const InputError& error) {
    // What the meanings find malformed is LLVM's print of the MIR, and no line of the user's.
    const llvm::StringRef cause = error.what();
    throw Unsupported((cause.starts_with("line ") ? cause.split(": ").second : cause).str());
  }
}

} // namespace wavecheck
