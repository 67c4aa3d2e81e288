#include "semantics/isa/walker.h"

#include "codegen/read/kernel_descriptor.h"
#include "codegen/read/vgpr_banks.h"
#include "codegen/target/cdna5.h"
#include "semantics/isa/indexing.h"
#include "semantics/isa/symbols.h"
#include "semantics/isa/table.h"
#include "semantics/isa/tile_loads.h"
#include "semantics/term/walk.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

/// Bits of state beyond the registers: whether every jump through a register went where it should, whether
/// the wave has stopped for a trap of the source, and whether it has made a `done` export with lanes or
/// without.
constexpr size_t onCourseSlot = Wave::slotCount;
constexpr size_t trappedSlot = onCourseSlot + 1;
constexpr size_t doneSlot = trappedSlot + 1;
constexpr size_t doneWithoutLanesSlot = doneSlot + 1;
static_assert(doneWithoutLanesSlot + 1 == LdsLoadsInFlight::firstSlot);
constexpr size_t registersPerFile = 1024;
constexpr size_t deepestCall = 16;

void requireTarget(Wave& wave, Term actual, Term expected) {
  Term& onCourse = wave.state()[onCourseSlot];
  onCourse = onCourse & eq(actual, expected);
}

/// Each function's VGPRs were numbered as if it began and ended with all banks at 0.
void requireFirstBanks(const Wave& wave) {
  if (isCdna5(wave.target()))
    wave.effects().faultIf(wave.guard() & ne(extract(wave.mode(), firstBankBit, 8), 0),
                           "a call or a return with a bank of VGPRs other than the first");
}

bool freesVgprs(const Instruction& instruction) {
  return !instruction.operands.empty() && !instruction.operands[0].arguments.empty() &&
         instruction.operands[0].arguments[0] == "MSG_DEALLOC_VGPRS";
}

bool isLastExport(const Instruction& instruction) {
  return opcodeOf(instruction.mnemonic).unit == ExecutionUnit::Export && instruction.modifier("done");
}

/// Whether it is what a pixel shader exports once all its lanes are killed.
bool exportsNoPixel(const Instruction& instruction, Generation generation) {
  const std::vector<Operand>& operands = instruction.operands;
  return isLastExport(instruction) && (generation >= gfx11 || instruction.modifier("vm")) &&
         !operands.empty() && llvm::is_contained({"null", "mrt0", "mrtz"}, operands[0].name) &&
         llvm::all_of(llvm::drop_begin(operands), [](const Operand& source) { return source.name == "off"; });
}

/// The hardware makes a last export even with no lane on, which only a killed wave has reason to.
void noteExport(Wave& wave, const Instruction& instruction, bool mayKill) {
  const Term isEmpty = eq(wave.exec(), 0);
  if (!mayKill || !exportsNoPixel(instruction, wave.generation()))
    wave.effects().unprovedIf(wave.guard() & isEmpty, "an export with no lane on");
  if (!mayKill && (instruction.modifier("done") || instruction.modifier("vm")))
    return wave.effects().unmodelledIf(wave.guard() & isEmpty, "a last export with no lane on");
  if (!mayKill || !isLastExport(instruction))
    return;
  Term &withLanes = wave.state()[doneSlot], &withoutLanes = wave.state()[doneWithoutLanesSlot];
  wave.effects().faultIf(wave.guard() & withoutLanes, "a killed wave makes its last export twice");
  // The source may itself kill its lanes after their last export.
  wave.effects().unmodelledIf(wave.guard() & isEmpty & withLanes,
                              "a last export with no lane on, after one with lanes");
  withLanes = withLanes | ~isEmpty;
  withoutLanes = withoutLanes | isEmpty;
}

Term branchCondition(const Wave& wave, const BasicBlock& block) {
  Term holds = block.ending == Branching::IfScc
                   ? wave.scc()
                   : ne(block.ending == Branching::IfVcc ? wave.vcc() : wave.exec(), 0);
  return block.negated ? ~holds : holds;
}

} // namespace

/// One activation of one function.
class MachineCode::Walk {
public:
  Walk(const MachineCode& code, const LdsLoadsInFlight& ldsLoads, const FunctionBlocks& function,
       const Wave& entry, Finish finish, const Walk* caller)
      : code_(code), ldsLoads_(ldsLoads), function_(function), entry_(entry), finish_(std::move(finish)),
        caller_(caller) {}

  Arrival run() const {
    size_t depth = 0;
    for (const Walk* outer = caller_; outer; outer = outer->caller_)
      if (&outer->function_ == &function_ || ++depth > deepestCall)
        throw Unsupported(&outer->function_ == &function_ ? "recursion" : "calls nested over 16 deep");
    const auto meaning = [this](size_t number, Term guard, State state) {
      return runBlock(number,
                      Wave(entry_.target(), entry_.launch(), entry_.effects(), guard, std::move(state)));
    };
    // Nothing follows a trap here.
    std::vector<std::vector<size_t>> successors = function_.successors();
    for (auto [block, next] : llvm::zip(function_.blocks(), successors))
      if (block.ending == Branching::Trap)
        next.clear();
    if (const std::optional<size_t> body = blockAfterPrologue())
      successors[0] = {*body};
    return walkBlocks(successors, {entry_.guard(), entry_.state()}, meaning, entry_.effects());
  }

private:
  size_t exit() const { return function_.blocks().size(); }

  static std::vector<Edge> goTo(size_t target, Wave& wave) {
    std::vector<Edge> edges;
    edges.push_back({target, wave.graph().boolean(true), std::move(wave.state())});
    return edges;
  }

  /// A prologue for firmware that does not preload arguments jumps to the kernel's body, or stops the wave.
  /// One that is all padding can be run like any code. The check of the launch measures its length.
  std::optional<size_t> blockAfterPrologue() const {
    const BasicBlock& block = function_.blocks().front();
    if (!finish_.skipsPrologue || block.end >= preloadPrologueBytes / 4)
      return {};
    for (size_t index = 1; index <= block.end; ++index)
      if (const Padding padding = paddingBefore(function_.code(), index);
          padding.fill != 0 || padding.alignment > 4)
        return {};
    if (block.ending == Branching::Jump)
      return block.target;
    const bool stops = block.ending == Branching::Trap || block.ending == Branching::EndProgram;
    return stops && block.end == 0 ? std::optional(1) : std::nullopt;
  }

  /// The hardware waits for a pixel shader's last export. From GFX10, it can be told to expect none.
  void endWithKills(Wave& wave) const {
    const auto exportsPixels = [&](const Instruction& instruction) {
      return isLastExport(instruction) && !exportsNoPixel(instruction, wave.generation());
    };
    if (wave.launch().hasHelperLanes && (llvm::any_of(function_.code().instructions, exportsPixels) ||
                                         (wave.generation() < gfx10 && wave.exec().isZero())))
      wave.effects().unprovedIf(wave.guard() & ~wave.state()[doneSlot] & ~wave.state()[doneWithoutLanesSlot],
                                "a wave that kills may end without its last export");
    wave.setExec(wave.exec().like(0));
  }

  std::vector<Edge> stop(const BasicBlock& block, Wave& wave) const {
    constexpr int64_t llvmTrap = 2;
    const std::vector<Operand>& operands = function_.instruction(block.end).operands;
    const bool isTrap = block.ending == Branching::Trap;
    if (block.ending == finish_.trap &&
        (!isTrap || (operands.size() == 1 && operands[0].integer == llvmTrap)))
      wave.state()[trappedSlot] = wave.graph().boolean(true);
    else if (!isTrap && finish_.mayKill)
      endWithKills(wave);
    else if (isTrap || finish_.returnAddress || finish_.mustRunOffEnd)
      return {};
    return goTo(exit(), wave);
  }

  /// Tells the effects which line runs next, and in which lanes.
  void announce(const Wave& wave, size_t index) const {
    const Opcode& opcode = function_.opcode(index);
    const bool ignoresExec =
        opcode.unit == ExecutionUnit::Salu || opcode.unit == ExecutionUnit::Smem ||
        opcode.memory == MemoryClass::Cache ||
        opcode.hasAny({Trait::ReadsLane, Trait::ReadsFirstLane, Trait::WritesLane, Trait::Nop});
    wave.effects().atLine(function_.instruction(index).line,
                          ite(wave.guard(), ignoresExec ? wave.exec().like(-1) : wave.exec(), 0));
  }

  std::vector<Edge> runBlock(size_t number, Wave wave) const {
    const BasicBlock& block = function_.blocks()[number];
    if (const std::optional<size_t> body = number == 0 ? blockAfterPrologue() : std::nullopt)
      return goTo(*body, wave);
    for (size_t index = block.first; index < block.end; ++index) {
      const Instruction& instruction = function_.instruction(index);
      if (freesVgprs(instruction) && (index + 1 != block.end || block.ending != Branching::EndProgram))
        throw Unsupported("code after the VGPRs are given back");
      announce(wave, index);
      ldsLoads_.advance(wave, instruction);
      if (isIndexingVgprs(wave) && function_.opcode(index).isVectorAlu())
        executeIndexed(wave, instruction);
      else
        execute(wave, instruction);
      if (function_.opcode(index).unit == ExecutionUnit::Export)
        noteExport(wave, instruction, finish_.mayKill);
      if (function_.losesCarryAt(index))
        wave.setScc(wave.graph().junk(1, Scope::Wave));
    }
    if (isIndexingVgprs(wave))
      throw Unsupported("VGPR indexing across a branch");
    if (block.ending != Branching::None)
      if (const std::string& name = function_.instruction(block.end).mnemonic;
          !instructionTable().find(name, wave.target()))
        throw Unsupported("instruction " + name);
    if (block.ending != Branching::None)
      announce(wave, block.end);
    switch (block.ending) {
    case Branching::None:
      return number + 1 < exit() || finish_.mayRunOffEnd ? goTo(number + 1, wave) : std::vector<Edge>();
    case Branching::Jump: return goTo(*block.target, wave);
    case Branching::IfScc:
    case Branching::IfVcc:
    case Branching::IfExec: {
      Term taken = branchCondition(wave, block);
      return {{*block.target, taken, wave.state()}, {number + 1, ~taken, wave.state()}};
    }
    case Branching::SetPc: return setProgramCounter(block, wave);
    case Branching::Call: return call(block, number + 1, wave);
    case Branching::EndProgram:
    case Branching::Trap: return stop(block, wave);
    case Branching::IfOther:
    case Branching::Unfollowed: break;
    }
    return {};
  }

  /// The last of a transfer's `count` operands.
  Term destinationOf(const BasicBlock& block, size_t count, Wave& wave) const {
    const Instruction& instruction = function_.instruction(block.end);
    wave.setInstruction(&instruction);
    allowModifiers(instruction, {});
    expectOperands(wave, instruction, count);
    return wave.read(instruction.operands.back(), OperandType::B64);
  }

  std::vector<Edge> setProgramCounter(const BasicBlock& block, Wave& wave) const {
    Term destination = destinationOf(block, 1, wave);
    if (block.target) {
      requireTarget(wave, trunc(destination, 48),
                    trunc(wave.read(block.longBranchAddress, OperandType::B64), 48));
      return goTo(*block.target, wave);
    }
    if (finish_.chain) {
      finish_.chain(wave, destination);
      return goTo(exit(), wave);
    }
    if (!finish_.returnAddress)
      throw Unsupported("indirect jump");
    if (destination != finish_.returnAddress)
      if (const FunctionBlocks* callee = calleeAt(destination))
        return enter(*callee, destination, finish_.returnAddress, exit(), wave);
    if (finish_.callUnknown && destination != finish_.returnAddress && !function_.returnsAt(block.end))
      return leaveForUnknown(destination, finish_.returnAddress, exit(), wave);
    requireTarget(wave, destination, finish_.returnAddress);
    requireFirstBanks(wave);
    return goTo(exit(), wave);
  }

  std::vector<Edge> call(const BasicBlock& block, size_t next, Wave& wave) const {
    Term destination = destinationOf(block, 2, wave);
    const FunctionBlocks* callee = calleeAt(destination);
    if (!callee && !finish_.callUnknown)
      throw Unsupported("call of code outside the module, or through a pointer");
    Term returnAddress = wave.graph().junk(64, Scope::Wave);
    wave.write(function_.instruction(block.end).operands[0], returnAddress);
    return callee ? enter(*callee, destination, returnAddress, next, wave)
                  : leaveForUnknown(destination, returnAddress, next, wave);
  }

  std::vector<Edge> leaveForUnknown(Term destination, Term returnAddress, size_t next, Wave& wave) const {
    requireTarget(wave, wave.get({RegisterFile::Sgpr, 30, 2}), returnAddress);
    requireFirstBanks(wave);
    finish_.callUnknown(wave, destination);
    return goTo(next, wave);
  }

  std::vector<Edge> enter(const FunctionBlocks& callee, Term destination, Term returnAddress, size_t next,
                          Wave& wave) const {
    requireTarget(wave, destination, addressOf(callee));
    requireFirstBanks(wave);
    Arrival back = Walk(code_, ldsLoads_, callee, wave,
                        {.returnAddress = returnAddress, .callUnknown = finish_.callUnknown}, this)
                       .run();
    if (!back.guard)
      return {};
    return {{next, back.guard, std::move(back.state)}};
  }

  Term addressOf(const FunctionBlocks& function) const {
    const auto found = entry_.launch().symbols.find(function.name());
    return found == entry_.launch().symbols.end() ? Term() : found->second;
  }

  /// The function from whose address `destination` is computed, if there is just one.
  const FunctionBlocks* calleeAt(Term destination) const {
    const std::vector<Term> variables = variablesOf(destination);
    std::vector<const FunctionBlocks*> found;
    for (const auto& [name, function] : code_.functions_) {
      // Beside unknown code, a call of the function itself is unknown, and no callee can be guessed.
      Term address = finish_.callUnknown && name == code_.name_ ? Term() : addressOf(function);
      if (address == destination)
        return &function;
      if (address && !finish_.callUnknown &&
          llvm::any_of(variablesOf(address), [&](Term part) { return llvm::is_contained(variables, part); }))
        found.push_back(&function);
    }
    return found.size() == 1 ? found.front() : nullptr;
  }

  const MachineCode& code_;
  const LdsLoadsInFlight& ldsLoads_;
  const FunctionBlocks& function_;
  const Wave& entry_;
  Finish finish_;
  const Walk* caller_;
};

MachineCode::MachineCode(const MachineFunction& function, const Assembly& assembly,
                         const std::optional<UnknownCode>& unknown)
    : name_(function.name) {
  std::vector<bool> seen((size_t(RegisterFile::Null) + 1) * registersPerFile);
  std::vector<const MachineFunction*> pending = {&function};
  while (!pending.empty()) {
    const MachineFunction* next = pending.back();
    pending.pop_back();
    if (unknown && next != &function && !unknown->followed.contains(next->name))
      continue;
    const auto [entry, isNew] = functions_.try_emplace(next->name, *next);
    for (size_t index = 0; isNew && index < next->instructions.size(); ++index) {
      const Instruction& instruction = entry->second.instruction(index);
      // A pc-relative operand has a meaning only once it has been tied to its s_getpc.
      if (&instruction == &next->instructions[index] && llvm::any_of(instruction.operands, isPcRelative))
        throw Unsupported("relocation away from its s_getpc");
      survey(instruction, assembly, seen, pending);
    }
  }
  if (unknown)
    for (const Register& reg : unknown->registers)
      addRegister(reg, seen);
}

void MachineCode::addRegister(const Register& reg, std::vector<bool>& seen) {
  for (unsigned index = reg.index; index < std::min<size_t>(reg.index + reg.count, registersPerFile); ++index)
    if (auto mark = seen[size_t(reg.file) * registersPerFile + index]; !mark) {
      mark = true;
      registers_.push_back({reg.file, index});
    }
}

void MachineCode::survey(const Instruction& instruction, const Assembly& assembly, std::vector<bool>& seen,
                         std::vector<const MachineFunction*>& pending) {
  for (const Operand& operand : instruction.operands) {
    for (const Register& reg : operand.kind == Operand::Kind::Register ? llvm::ArrayRef(operand.reg)
                                                                       : llvm::ArrayRef(operand.registers))
      addRegister(reg, seen);
    if (operand.kind == Operand::Kind::Symbol && !operand.relocation.empty()) {
      if (operand.relocation.starts_with("got"))
        gotSymbols_.insert(operand.name);
      if (symbols_.insert(operand.name).second)
        if (const MachineFunction* callee = assembly.find(operand.name))
          pending.push_back(callee);
    }
  }
  for (const Instruction& partner : instruction.dual)
    survey(partner, assembly, seen, pending);
}

MachineExit MachineCode::run(Wave entry, const Finish& finish) const {
  for (const Register& reg : registers_)
    entry.declare(reg);
  const LdsLoadsInFlight ldsLoads(functions_);
  ldsLoads.start(entry);
  for (const size_t slot : {trappedSlot, doneSlot, doneWithoutLanesSlot})
    entry.state()[slot] = entry.graph().boolean(false);
  entry.state()[onCourseSlot] = entry.graph().boolean(true);
  Arrival exit = Walk(*this, ldsLoads, functions_.find(name_)->second, entry, finish, nullptr).run();
  if (!exit.guard)
    return {entry, entry.graph().boolean(false), entry.graph().boolean(false)};
  Term finished = exit.guard & exit.state[onCourseSlot];
  Term trapped = exit.state[trappedSlot];
  return {Wave(entry.target(), entry.launch(), entry.effects(), exit.guard, std::move(exit.state)), finished,
          trapped};
}

} // namespace wavecheck
