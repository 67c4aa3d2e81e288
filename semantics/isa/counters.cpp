#include "semantics/isa/counters.h"

#include "semantics/isa/opcode.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

constexpr std::array<llvm::StringLiteral, counterCount> splitNames{
    "loadcnt", "samplecnt", "bvhcnt",   "storecnt",  "dscnt",
    "kmcnt",   "expcnt",    "asynccnt", "tensorcnt", "xcnt"};
constexpr std::array<llvm::StringLiteral, counterCount> sharedNames{
    "vmcnt", "vmcnt", "vmcnt", "vscnt", "lgkmcnt", "lgkmcnt", "expcnt", "", "", ""};

class WaitDecoder {
public:
  WaitDecoder(const Instruction& instruction, Generation generation)
      : instruction_(instruction), generation_(generation) {}

  Counts decode() {
    StringRef name = instruction_.mnemonic;
    // GFX12 keeps s_waitcnt as another name for s_wait_idle, and ignores its operand.
    if (name == "s_wait_idle" || (name == "s_waitcnt" && generation_ >= Generation::Gfx12))
      waits_.fill(0);
    else if (name == "s_waitcnt")
      decodeFields();
    else if (name.consume_front("s_waitcnt_"))
      decodeSingle(name);
    else if (name.consume_front("s_wait_") && generation_ >= Generation::Gfx12)
      decodeSplit(name);
    else
      fail();
    return waits_;
  }

private:
  [[noreturn]] void fail() const { throw Unsupported("instruction " + instruction_.mnemonic); }

  void waitFor(Counter counter, uint64_t count) {
    auto index = static_cast<size_t>(counter);
    if (count < counterLimits(generation_)[index])
      waits_[index] = count;
  }

  Counter counterNamed(StringRef name, llvm::ArrayRef<llvm::StringLiteral> names) const {
    const auto* found = llvm::find(names, name);
    if (found == names.end())
      fail();
    return static_cast<Counter>(found - names.begin());
  }

  uint64_t immediate() const {
    if (instruction_.operands.empty() || instruction_.operands.back().kind != Operand::Kind::Integer)
      throw Unsupported("operand of " + instruction_.mnemonic);
    return instruction_.operands.back().integer & 0xffff;
  }

  void decodeFields() {
    if (instruction_.operands.empty() || instruction_.operands[0].kind != Operand::Kind::Word)
      return decodePacked(immediate());
    for (const Operand& field : instruction_.operands) {
      StringRef name = field.name;
      name.consume_back("_sat");
      uint64_t count = 0;
      if (field.arguments.size() != 1 || !llvm::to_integer(field.arguments[0], count))
        throw Unsupported("operand of s_waitcnt");
      waitFor(counterNamed(name, sharedNames), count);
    }
  }

  void decodePacked(uint64_t bits) {
    if (generation_ >= Generation::Gfx11) {
      waitFor(Counter::Export, bits & 7);
      waitFor(Counter::Data, bits >> 4 & 63);
      waitFor(Counter::Load, bits >> 10);
      return;
    }
    waitFor(Counter::Load, (bits & 15) | (generation_ >= Generation::Gfx9 ? bits >> 14 << 4 : 0));
    waitFor(Counter::Export, bits >> 4 & 7);
    waitFor(Counter::Data, bits >> 8 & (generation_ >= Generation::Gfx10 ? 63 : 15));
  }

  /// `s_waitcnt_vscnt null, 0` and its kin add a register to the count.
  void decodeSingle(StringRef name) {
    Counter counter = counterNamed(name, sharedNames);
    uint64_t count = immediate();
    const Operand& added = instruction_.operands.front();
    if (added.kind == Operand::Kind::Register && added.reg.file == RegisterFile::Null)
      waitFor(counter, count);
    else if (counter != Counter::Store)
      throw Unsupported("a count in a register");
  }

  void decodeSplit(StringRef name) {
    auto [first, second] = name.split('_');
    if (second.empty())
      return waitFor(counterNamed(first, splitNames), immediate());
    waitFor(counterNamed(first, splitNames), immediate() >> 8 & 63);
    waitFor(counterNamed(second, splitNames), immediate() & 63);
  }

  const Instruction& instruction_;
  Generation generation_;
  Counts waits_ = noWaits;
};

} // namespace

Counts counterLimits(Generation generation) {
  uint8_t vector = generation >= Generation::Gfx9 ? 63 : 15;
  uint8_t data = generation >= Generation::Gfx10 ? 63 : 15;
  return {vector, 63, 7, 63, data, 31, 7, 63, 63, 63};
}

Counter counterOn(Generation generation, Counter counter) {
  if (generation >= Generation::Gfx12)
    return counter;
  if (counter == Counter::Sample || counter == Counter::Bvh)
    return Counter::Load;
  return counter == Counter::Scalar ? Counter::Data : counter;
}

Counts waitsOf(const Instruction& instruction, Generation generation) {
  const Opcode& opcode = opcodeOf(instruction.mnemonic);
  if (opcode.has(Trait::CounterWait))
    return WaitDecoder(instruction, generation).decode();
  Counts waits = noWaits;
  if (generation >= Generation::Gfx11 && opcode.unit == ExecutionUnit::Interpolation) {
    const Modifier* built = instruction.modifier("wait_exp");
    uint64_t count = built && !built->values.empty() ? built->values[0] : 0;
    constexpr auto index = static_cast<size_t>(Counter::Export);
    if (count < counterLimits(generation)[index])
      waits[index] = count;
  }
  return waits;
}

std::string nameOf(Counter counter, Generation generation) {
  return (generation >= Generation::Gfx12 ? splitNames : sharedNames)[static_cast<size_t>(counter)].str();
}

std::string spellWait(Counter counter, unsigned count, Generation generation) {
  std::string name = nameOf(counter, generation);
  std::string number = std::to_string(count);
  if (counter == Counter::Store && generation < Generation::Gfx12)
    return "s_waitcnt_vscnt null, " + number;
  return generation >= Generation::Gfx12 ? "s_wait_" + name + " " + number
                                         : "s_waitcnt " + name + "(" + number + ")";
}

} // namespace wavecheck
