#include "verify/static/origins.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringMap.h>

#include <bit>
#include <set>
#include <utility>

namespace wavecheck {
namespace {

using Base = TracedValue::Base;

bool isVector(RegisterFile file) { return file == RegisterFile::Vgpr || file == RegisterFile::Agpr; }

TracedValue either(TracedValue a, const TracedValue& b) {
  if (a.base != b.base || a.offset != b.offset)
    return {a.origins | b.origins};
  a.origins |= b.origins;
  return a;
}

TracedValue sum(TracedValue a, TracedValue b) {
  const Origins origins = a.origins | b.origins;
  if (a.base == Base::Zero || b.base == Base::ScratchBuffer || b.base == Base::Symbol)
    std::swap(a, b);
  if (a.base == Base::ScratchBuffer || a.base == Base::Symbol)
    return {origins, a.base, a.offset};
  if (b.base != Base::Zero || a.base == Base::Unknown || a.base == Base::KernargWord)
    return {origins};
  return {origins, a.base, int32_t(uint32_t(a.offset) + uint32_t(b.offset))};
}

/// At the entry that holds a symbol's address.
bool pointsIntoSymbolTable(const DescribedCode& code, const TracedValue& value) {
  return value.base == Base::Symbol && !(value.origins & origin::loaded) &&
         code.instruction(value.offset).operands.back().relocation.starts_with("gotpcrel");
}

TracedValue constant(int64_t value) { return {0, Base::Zero, int32_t(value)}; }

struct State {
  std::vector<TracedValue> slots;
  bool isMasked = false; ///< EXEC may have changed, so a write may leave some lanes as they were.

  /// Whether that changed it.
  bool join(const State& other) {
    bool changed = other.isMasked && !std::exchange(isMasked, true);
    for (auto [mine, theirs] : llvm::zip(slots, other.slots)) {
      const TracedValue both = either(mine, theirs);
      changed |= std::exchange(mine, both) != both;
    }
    return changed;
  }
};

class Tracer final : TracedRegisters {
public:
  Tracer(const DescribedCode& code, const EntryValues& entry) : code_(code), entry_(entry) { numberSlots(); }

  void run(llvm::function_ref<void(size_t, const TracedRegisters&)> visit) {
    const size_t blocks = code_.flow.blocks().size();
    std::vector<State> starts(blocks);
    starts[0] = entryState();
    // Sweeps over the blocks that have changed, so that a loop's body is done before its head is again.
    std::set<size_t> pending{0};
    for (size_t block = 0; !pending.empty();) {
      const auto next = pending.lower_bound(block);
      block = pending.extract(next == pending.end() ? pending.begin() : next).value();
      runBlock(block, starts[block], nullptr);
      for (size_t successor : code_.flow.successors()[block]) {
        const bool isFirst = starts[successor].slots.empty();
        if (isFirst)
          starts[successor] = state_;
        if (isFirst || starts[successor].join(state_))
          pending.insert(successor);
      }
      ++block;
    }
    for (size_t block = 0; block < blocks; ++block)
      if (!starts[block].slots.empty())
        runBlock(block, starts[block], visit);
  }

private:
  static constexpr size_t fileCount = size_t(RegisterFile::Null) + 1;
  static constexpr size_t mostSlotsInAll = 4 << 20;
  static constexpr size_t mostInFile = 1024;

  /// All vector registers share one slot if an index may pick any, or if there would be too many states.
  void numberSlots() {
    counts_[size_t(RegisterFile::FlatScratch)] = 2;
    counts_[size_t(RegisterFile::Sgpr)] = 34;
    for (const Description& description : code_.descriptions) {
      mergesVectors_ |= description.has(Trait::Indexed);
      for (const RegisterUses* uses : {&description.reads, &description.writes})
        for (const RegisterUse& use : *uses) {
          size_t& count = counts_[size_t(use.reg.file)];
          count = std::clamp<size_t>(use.reg.index + use.reg.count, count, mostInFile);
        }
    }
    mergesVectors_ |= code_.flow.blocks().size() * counts_[size_t(RegisterFile::Vgpr)] > mostSlotsInAll;
    for (size_t file = 0; file < fileCount; ++file)
      if (!mergesVectors_ || !isVector(RegisterFile(file)))
        firsts_[file] = std::exchange(slotCount_, slotCount_ + counts_[file]);
  }

  /// Slot 0 stands for every register that has none of its own.
  size_t slotOf(const Register& reg, unsigned word) const {
    const auto file = size_t(reg.file);
    return firsts_[file] != 0 && reg.index + word < counts_[file] ? firsts_[file] + reg.index + word : 0;
  }

  State entryState() const {
    State state{std::vector(slotCount_, entry_.others)};
    for (const auto& [reg, value] : entry_.registers)
      for (unsigned word = 0; word < reg.count; ++word)
        state.slots[slotOf(reg, word)] = word == 0 ? value : TracedValue{value.origins};
    state.slots[0] = {origin::untraced};
    return state;
  }

  void runBlock(size_t number, const State& start,
                llvm::function_ref<void(size_t, const TracedRegisters&)> visit) {
    const BasicBlock& block = code_.flow.blocks()[number];
    state_ = start;
    for (index_ = block.first; index_ < block.end + (block.ending != Branching::None); ++index_) {
      if (visit)
        visit(index_, *this);
      step();
    }
  }

  const Description& now() const { return code_[index_]; }
  const std::vector<Operand>& operands() const { return code_.instruction(index_).operands; }

  TracedValue valueOf(const Register& reg) const override { return state_.slots[slotOf(reg, 0)]; }

  Origins originsOf(const Register& reg) const {
    Origins origins = 0;
    for (unsigned word = 0; word < reg.count; ++word)
      origins |= state_.slots[slotOf(reg, word)].origins;
    return origins;
  }

  TracedValue valueOf(const Operand& operand, unsigned word = 0) const {
    switch (operand.kind) {
    case Operand::Kind::Register:
      if (operand.reg.file == RegisterFile::Null)
        return constant(0);
      return state_.slots[slotOf(operand.reg, word)];
    case Operand::Kind::Integer: return word == 0 ? constant(operand.integer) : TracedValue{};
    case Operand::Kind::Symbol:
      if (operand.name == "SCRATCH_RSRC_DWORD0")
        return {origin::scratch, Base::ScratchBuffer};
      return {origin::programCounter | (entry_.markOf ? entry_.markOf(operand.name) : 0), Base::Symbol,
              int32_t(index_)};
    default:
      if (operand.name == "off")
        return constant(0);
      return {operand.name.ends_with("private_base") || operand.name.starts_with("src_flat_scratch_base")
                  ? origin::privateAperture
                  : 0};
    }
  }

  TracedValue descriptor() const override {
    for (const RegisterUse& use : now().reads)
      if (use.role == OperandRole::Descriptor)
        return valueOf(use.reg);
    return {};
  }

  /// Whether gfx1250's `scale_offset` multiplies this part of an address.
  bool isScaled(const RegisterUse& use) const {
    return use.reg.count == 1 && (isVector(use.reg.file) || now().unit == ExecutionUnit::Smem) &&
           code_.instruction(index_).modifier("scale_offset");
  }

  TracedValue address() const override {
    const Instruction& instruction = code_.instruction(index_);
    const bool isScratchBuffer = descriptor().base == Base::ScratchBuffer;
    // A buffer's scalar offset counts the bytes of all lanes.
    auto perLane = [&](TracedValue value) {
      value.offset /= isScratchBuffer ? int32_t(code_.target.waveSize) : 1;
      return value;
    };
    const Modifier* offset = instruction.modifier("offset");
    TracedValue total = constant(offset && !offset->values.empty() ? offset->values[0] : 0);
    for (const RegisterUse& use : now().reads) {
      TracedValue part = valueOf(use.reg);
      part.origins = originsOf(use.reg);
      if (use.role == OperandRole::Address && isScaled(use))
        part = part.base == Base::Zero
                   ? TracedValue{part.origins, Base::Zero, int32_t(uint32_t(part.offset) * now().bytes)}
                   : TracedValue{part.origins};
      if (use.role == OperandRole::Address)
        total = sum(total, isVector(use.reg.file) ? part : perLane(part));
      else if (use.role == OperandRole::Descriptor)
        total =
            sum(total, isScratchBuffer ? TracedValue{part.origins, Base::Zero} : TracedValue{part.origins});
    }
    if (operands().empty() || operands().back().kind != Operand::Kind::Integer)
      return total;
    const bool countsWords = now().unit == ExecutionUnit::Smem && code_.target.generation < Generation::Gfx8;
    return sum(total, perLane(constant(uint32_t(operands().back().integer) * (countsWords ? 4 : 1))));
  }

  void set(const Register& reg, unsigned word, TracedValue value) {
    const size_t slot = slotOf(reg, word);
    TracedValue& old = state_.slots[slot];
    // The lanes of one register may hold the spilled addresses of many symbols.
    if (entry_.markOf && isVector(reg.file))
      value = {origin::untraced};
    if (reg.half != RegisterHalf::Whole)
      value = {old.origins | value.origins};
    else if (slot == 0 || (isVector(reg.file) && state_.isMasked && old != TracedValue{origin::unwritten}))
      value = either(old, value);
    old = value;
  }

  void step() {
    const Description& description = now();
    if (description.branching == Branching::Call)
      return comeBackFromCall();
    if (description.has(Trait::SetRegister))
      return setHardwareRegister();
    if (description.memory != MemoryClass::None)
      return load();
    const bool isPlain = !description.isDpp && !description.isSdwa && !description.isDual &&
                         !description.writes.empty() && operands().size() >= 2;
    if (isPlain && description.has(Trait::Move))
      move();
    else if (isPlain && description.has(Trait::Adds))
      set(description.writes[0].reg, 0,
          sum(signedValueOf(operands()[operands().size() - 2]), signedValueOf(operands().back())));
    else if (isPlain && description.writes[0].reg.count == 2 &&
             operands().back().kind == Operand::Kind::Symbol)
      addSymbol();
    else
      compute();
    state_.isMasked |= description.writesFile(RegisterFile::Exec);
  }

  TracedValue signedValueOf(const Operand& operand) const {
    const bool isShort = operand.kind == Operand::Kind::Integer && now().has(Trait::ShortImmediate);
    return isShort ? constant(int16_t(operand.integer)) : valueOf(operand);
  }

  void move() {
    const Register& result = now().writes[0].reg;
    const TracedValue low = signedValueOf(operands()[1]);
    if (result.count > 1)
      set(result, 1, valueOf(operands()[1], 1));
    set(result, 0, low);
  }

  /// gfx1250 adds all 64 bits of a symbol's distance at once.
  void addSymbol() {
    const TracedValue total = sum(valueOf(operands()[1]), valueOf(operands().back()));
    compute();
    set(now().writes[0].reg, 0, total);
  }

  void compute() {
    Origins origins = now().has(Trait::GetPc) ? origin::programCounter : 0;
    for (const RegisterUse& use : now().reads)
      if (use.operand != RegisterUse::unnamed && use.role != OperandRole::LaneMask)
        origins |= originsOf(use.reg);
    for (const Operand& operand : operands())
      if (operand.kind == Operand::Kind::Word || operand.kind == Operand::Kind::Symbol)
        origins |= valueOf(operand).origins;
    if (now().has(Trait::Indexed))
      origins |= origin::untraced;
    for (const RegisterUse& use : now().writes)
      for (unsigned word = 0; word < use.reg.count; ++word)
        set(use.reg, word, {origins});
  }

  /// PAL keeps the descriptor in a table whose address has the high half of the program counter.
  bool loadsScratchDescriptor(const TracedValue& from, const Register& result) const {
    if (now().unit != ExecutionUnit::Smem || from.base == Base::Symbol || result.count > 4)
      return false;
    if (code_.target.os == OperatingSystem::Pal)
      return (from.origins & origin::programCounter) && (from.origins & origin::waveOffset) &&
             !(from.origins & origin::loaded);
    return (from.origins & origin::scratch) && !(from.origins & (origin::untraced | origin::anyArgument));
  }

  TracedValue loadedWord(const TracedValue& from, const Register& result, unsigned word) const {
    if (from.base == Base::Kernarg && from.offset >= 0) {
      const uint32_t offset = uint32_t(from.offset) + 4 * word;
      const bool isListed = offset / 4 < entry_.kernargWords.size();
      return {isListed ? entry_.kernargWords[offset / 4] : origin::loaded, Base::KernargWord,
              int32_t(offset)};
    }
    if (pointsIntoSymbolTable(code_, from))
      return {origin::loaded | from.origins, Base::Symbol, from.offset};
    if (word == 0 && loadsScratchDescriptor(from, result))
      return {origin::scratch, code_.target.os != OperatingSystem::Pal || entry_.ownsProgramCounter
                                   ? Base::ScratchBuffer
                                   : Base::Unknown};
    // A spilled value comes back from scratch memory.
    const bool mayHoldArgument =
        now().space == MemorySpace::Scratch ||
        (from.origins & (origin::scratch | origin::launchPointer | origin::untraced));
    return {origin::loaded | (from.origins & origin::programCounter) |
            (mayHoldArgument ? origin::untraced : 0)};
  }

  void load() {
    if (now().writes.empty())
      return;
    const TracedValue from = address();
    for (const RegisterUse& use : now().writes)
      for (unsigned word = 0; word < use.reg.count; ++word)
        set(use.reg, word, loadedWord(from, use.reg, word));
  }

  void setHardwareRegister() {
    if (operands().size() != 2 || operands()[0].arguments.empty())
      return;
    const std::string& name = operands()[0].arguments[0];
    if (name.starts_with("HW_REG_FLAT_SCR_"))
      set({RegisterFile::FlatScratch, 0, 2}, name.ends_with("_HI"), valueOf(operands()[1]));
  }

  /// What is read after a call was either kept or returned.
  void comeBackFromCall() {
    auto forget = [&](RegisterFile file, size_t first, size_t end) {
      for (size_t index = first; index < std::min(end, counts_[size_t(file)]); ++index) {
        TracedValue& value = state_.slots[slotOf({file, unsigned(index)}, 0)];
        // Nothing is returned in SGPRs, and a second call may use the address that the first one did.
        if (file != RegisterFile::Sgpr || value.base != Base::Symbol)
          value = {value.origins | origin::untraced};
      }
    };
    forget(RegisterFile::Sgpr, 4, 32);
    forget(RegisterFile::Vgpr, 0, mostInFile);
  }

  const DescribedCode& code_;
  const EntryValues& entry_;
  std::array<size_t, fileCount> counts_{};
  std::array<size_t, fileCount> firsts_{};
  size_t slotCount_ = 1;
  bool mergesVectors_ = false;
  State state_;
  size_t index_ = 0;
};

} // namespace

DescribedCode::DescribedCode(const MachineFunction& code, const Target& processor)
    : function(code), target(processor), flow(code) {
  descriptions.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions)
    descriptions.push_back(describeInstruction(instruction, processor));
}

bool DescribedCode::calls(size_t index) const {
  const Branching branching = descriptions[index].branching;
  return branching == Branching::Call ||
         (branching == Branching::SetPc && flow.after(index).empty() && !flow.returnsAt(index));
}

void traceOrigins(const DescribedCode& code, const EntryValues& entry,
                  llvm::function_ref<void(size_t, const TracedRegisters&)> visit) {
  Tracer(code, entry).run(visit);
}

std::string calleeOf(const DescribedCode& code, size_t index, const TracedRegisters& registers) {
  const std::vector<Operand>& operands = code.instruction(index).operands;
  if (operands.empty() || operands.back().kind != Operand::Kind::Register)
    return operands.empty() ? "" : operands.back().name;
  return symbolAt(code, registers.valueOf(operands.back().reg));
}

std::map<size_t, Callees> calleesIn(const DescribedCode& code, const Assembly& assembly) {
  std::map<size_t, Callees> found;
  if (llvm::none_of(llvm::seq(code.size()), [&](size_t index) { return code.calls(index); }))
    return found;
  // No argument is traced here, so each function that the code names takes the bit of one while they last.
  std::vector<const MachineFunction*> marked;
  llvm::StringMap<Origins> marks;
  const auto functionNamed = [&](std::string_view name) {
    return name.empty() ? nullptr : assembly.find(name);
  };
  const auto markOf = [&](std::string_view name) {
    const auto [mark, isNew] = marks.try_emplace(name, origin::untraced);
    const MachineFunction* function = isNew ? functionNamed(name) : nullptr;
    if (function && std::cmp_less(marked.size(), std::popcount(origin::anyArgument))) {
      mark->second = origin::argument(marked.size());
      marked.push_back(function);
    }
    return mark->second;
  };
  traceOrigins(code, {.others = {origin::untraced}, .markOf = markOf},
               [&](size_t index, const TracedRegisters& registers) {
                 if (!code.calls(index))
                   return;
                 Callees& callees = found[index];
                 const std::vector<Operand>& operands = code.instruction(index).operands;
                 if (const MachineFunction* only = functionNamed(calleeOf(code, index, registers))) {
                   callees.known = {only};
                   return;
                 }
                 const bool isHeld = !operands.empty() && operands.back().kind == Operand::Kind::Register;
                 const Origins origins = isHeld ? registers.valueOf(operands.back().reg).origins : 0;
                 for (const auto [number, function] : llvm::enumerate(marked))
                   if (origins & origin::argument(number))
                     callees.known.push_back(function);
                 callees.hasOthers = callees.known.empty() || (origins & (origin::untraced | origin::loaded));
               });
  return found;
}

std::string symbolAt(const DescribedCode& code, const TracedValue& address) {
  return address.base == Base::Symbol && !pointsIntoSymbolTable(code, address)
             ? code.instruction(address.offset).operands.back().name
             : "";
}

EntryValues calleeEntry() {
  return {
      .registers = {{{RegisterFile::Sgpr, 0}, {origin::scratch | origin::waveOffset, Base::ScratchBuffer}},
                    {{RegisterFile::Sgpr, 32}, {origin::scratch, Base::StackPointer}}},
      .others = {origin::untraced}};
}

} // namespace wavecheck
