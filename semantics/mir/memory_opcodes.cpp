#include "semantics/mir/memory_opcodes.h"

#include "semantics/ir/memory.h"
#include "support/errors.h"

#include <llvm/CodeGen/MachineInstr.h>

namespace wavecheck::ir {
namespace {

struct MemoryOperation {
  const Operation& op;
  const llvm::MachineInstr& instruction;
  llvm::StringRef opcode;

  const llvm::MachineMemOperand& memory(size_t index = 0) const {
    if (index >= instruction.getNumMemOperands() ||
        !instruction.memoperands()[index]->getMemoryType().isValid())
      throw Unsupported("memory access of unknown size");
    return *instruction.memoperands()[index];
  }

  Place place(size_t operand) const {
    Place result = placeOf(op.operands[operand]);
    result.facts.alignment = unsigned(std::min<uint64_t>(memory().getAlign().value(), 1U << 30));
    result.isVolatile = !memory().isUnordered();
    if (memory().isAtomic() && !memory().isVolatile())
      result.rigour =
          llvm::isStrongerThanMonotonic(memory().getSuccessOrdering()) ? Rigour::Ordered : Rigour::Relaxed;
    result.invariant = memory().isInvariant();
    return result;
  }

  /// The elements in memory, for a register with these.
  std::vector<ScalarType> stored(const ScalarType& type, size_t count) const {
    const unsigned width = memory().getMemoryType().getSizeInBits();
    return {count, width == type.width * count ? type : ScalarType{unsigned(width / count)}};
  }
};

Elements extended(const MemoryOperation& m, Elements values, bool withSign, bool withZeros) {
  const unsigned width = m.op.results[0].width;
  for (Element& value : values)
    if (withSign || withZeros)
      value.bits = withSign ? sext(value.bits, width) : zext(value.bits, width);
    else if (width > value.bits.width())
      value.bits = concat(m.op.context.undef(width - value.bits.width()).bits, value.bits);
  return values;
}

Elements plainLoad(const MemoryOperation& m) {
  return extended(m, load(m.op.context, m.place(0), m.stored(m.op.results[0], m.op.results.size())),
                  m.opcode == "G_SEXTLOAD", m.opcode == "G_ZEXTLOAD");
}

/// Loads into one half of a register, and keeps the other.
Elements halfLoad(const MemoryOperation& m) {
  Element half = load(m.op.context, m.place(0), m.stored(ScalarType{16}, 1))[0];
  half.bits = m.opcode.ends_with("_I8") ? sext(half.bits, 16) : zext(half.bits, 16);
  Elements halves = regroup(m.op.operands[1].elements, {ScalarType{16}, ScalarType{16}});
  halves[m.opcode.contains("_HI") ? 1 : 0] = half;
  return regroup(halves, m.op.results);
}

Elements plainStore(const MemoryOperation& m) {
  Elements values = m.op.operands[0].elements;
  const unsigned width = m.stored(m.op.operands[0].type, values.size())[0].width;
  for (Element& value : values)
    value.bits = trunc(value.bits, width);
  store(m.op.context, m.place(1), values);
  return {};
}

/// atomic-expand has turned a 64-bit flat atomic away from private memory, where the hardware has none.
Place atomicPlace(const MemoryOperation& m) {
  Place place = m.place(0);
  place.isVolatile = m.memory().isVolatile();
  if (place.addressSpace == address_space::flat && m.op.resultWidth() >= 64)
    m.op.context.undefinedIf(liesIn(m.op.context, place.pointer.bits, address_space::scratch));
  return place;
}

Elements readModifyWrite(const MemoryOperation& m) {
  const std::string name = m.opcode.substr(llvm::StringRef("G_ATOMICRMW_").size()).lower();
  const Place place = atomicPlace(m);
  const AtomicUpdate update = atomicUpdate(m.op.context, name, m.op.operands[1]);
  return m.op.unpacked(m.op.context.defined(atomic(m.op.context, place, m.op.resultWidth(), update)));
}

Elements exchange(const MemoryOperation& m) {
  const Place place = atomicPlace(m);
  const Elements& packed = m.op.operands[1].elements;
  Elements results = packed.size() == 2 ? compareAndSwap(m.op.context, place, packed[1], packed[0])
                                        : compareAndSwap(m.op.context, place, m.op.scalar(1), m.op.scalar(2));
  results.resize(m.op.results.size());
  return results;
}

Elements copyOrFill(const MemoryOperation& m) {
  Operation call = m.op;
  call.operands.resize(3);
  for (size_t index = 0; index < m.instruction.getNumMemOperands(); ++index)
    call.operands.at(index).facts.alignment = m.instruction.memoperands()[index]->getAlign().value();
  const bool isVolatile =
      llvm::any_of(m.instruction.memoperands(), [](auto* memory) { return memory->isVolatile(); });
  call.operands.push_back({{m.op.context.defined(m.op.context.graph.boolean(isVolatile))}});
  return perform("llvm." + m.opcode.substr(2).split('_').first.lower(), std::move(call));
}

/// After `data` values come descriptor, index, offset, scalar offset, immediate offset, policy and whether
/// the index counts. These become the operands of the intrinsic.
Elements asBufferIntrinsic(const Operation& op, const std::string& name, size_t data) {
  Operation call = op;
  const bool structured = op.immediate(data + 6) != 0;
  call.operands[data + 2].elements[0].bits = op.scalar(data + 2).bits + op.scalar(data + 4).bits;
  call.operands.erase(call.operands.begin() + ptrdiff_t(data + 4));
  if (!structured)
    call.operands.erase(call.operands.begin() + ptrdiff_t(data + 1));
  return perform((structured ? "llvm.amdgcn.struct.buffer." : "llvm.amdgcn.raw.buffer.") + name,
                 std::move(call));
}

/// The width that an opcode such as G_AMDGPU_BUFFER_LOAD_UBYTE names, or 0.
unsigned narrowWidth(llvm::StringRef opcode) {
  return opcode.ends_with("BYTE") ? 8 : opcode.ends_with("SHORT") ? 16 : 0;
}

Elements bufferLoad(const MemoryOperation& m) {
  Operation call = m.op;
  if (narrowWidth(m.opcode) != 0)
    call.results = {ScalarType{narrowWidth(m.opcode)}};
  const Elements values = m.opcode.contains("_S_BUFFER") ? perform("llvm.amdgcn.s.buffer.load", call)
                                                         : asBufferIntrinsic(call, "load", 0);
  return extended(m, values, m.opcode.contains("LOAD_S"), true);
}

Elements bufferStore(const MemoryOperation& m) {
  Operation call = m.op;
  if (const unsigned width = narrowWidth(m.opcode))
    call.operands[0] = {{{trunc(m.op.scalar(0).bits, width), m.op.scalar(0).poison}}, ScalarType{width}};
  return asBufferIntrinsic(call, "store", 1);
}

Elements bufferAtomic(const MemoryOperation& m) {
  const std::string name = m.opcode.rsplit('_').second.lower();
  return asBufferIntrinsic(m.op, "atomic." + name, name == "cmpswap" ? 2 : 1);
}

using Table = std::map<std::string, Elements (*)(const MemoryOperation&), std::less<>>;

const Table& table() {
  static const Table opcodes = [] {
    Table all{{"G_LOAD", plainLoad},
              {"G_SEXTLOAD", plainLoad},
              {"G_ZEXTLOAD", plainLoad},
              {"G_STORE", plainStore},
              {"G_MEMCPY", copyOrFill},
              {"G_MEMCPY_INLINE", copyOrFill},
              {"G_MEMMOVE", copyOrFill},
              {"G_MEMSET", copyOrFill},
              {"G_ATOMIC_CMPXCHG", exchange},
              {"G_ATOMIC_CMPXCHG_WITH_SUCCESS", exchange},
              {"G_AMDGPU_ATOMIC_CMPXCHG", exchange}};
    for (const std::string name :
         {"XCHG", "ADD",      "SUB",      "AND",       "NAND",      "OR",        "XOR",
          "MAX",  "MIN",      "UMAX",     "UMIN",      "FADD",      "FSUB",      "FMAX",
          "FMIN", "FMAXIMUM", "FMINIMUM", "UINC_WRAP", "UDEC_WRAP", "USUB_COND", "USUB_SAT"})
      all["G_ATOMICRMW_" + name] = readModifyWrite;
    for (const std::string size : {"", "_UBYTE", "_SBYTE", "_USHORT", "_SSHORT"})
      all["G_AMDGPU_BUFFER_LOAD" + size] = all["G_AMDGPU_S_BUFFER_LOAD" + size] = bufferLoad;
    for (const std::string size : {"", "_BYTE", "_SHORT"})
      all["G_AMDGPU_BUFFER_STORE" + size] = bufferStore;
    for (const std::string name : {"SWAP", "ADD", "SUB", "SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR",
                                   "INC", "DEC", "FADD", "FMIN", "FMAX", "CMPSWAP"})
      all["G_AMDGPU_BUFFER_ATOMIC_" + name] = bufferAtomic;
    for (const std::string form : {"LO", "LO_U8", "LO_I8", "HI", "HI_U8", "HI_I8"})
      all["G_AMDGPU_LOAD_D16_" + form] = halfLoad;
    return all;
  }();
  return opcodes;
}

} // namespace

std::optional<Elements> accessMemory(std::string_view opcode, const llvm::MachineInstr& instruction,
                                     const Operation& operation) {
  const auto entry = table().find(opcode);
  return entry == table().end() ? std::nullopt
                                : std::optional(entry->second({operation, instruction, opcode}));
}

} // namespace wavecheck::ir
