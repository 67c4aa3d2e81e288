#include "semantics/isa/memory.h"

#include "semantics/term/floats.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

constexpr RegisterHalf low = RegisterHalf::Low;
constexpr RegisterHalf high = RegisterHalf::High;

constexpr Transfer loads[] = {
    {"ubyte", "u8", "u8", 1},
    {"sbyte", "i8", "i8", 1, true},
    {"ushort", "u16", "u16", 2},
    {"sshort", "i16", "i16", 2, true},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"ubyte_d16", "d16_u8", "u8_d16", 1, false, low},
    {"sbyte_d16", "d16_i8", "i8_d16", 1, true, low},
    {"short_d16", "d16_b16", "u16_d16", 2, false, low},
    {"ubyte_d16_hi", "d16_hi_u8", "u8_d16_hi", 1, false, high},
    {"sbyte_d16_hi", "d16_hi_i8", "i8_d16_hi", 1, true, high},
    {"short_d16_hi", "d16_hi_b16", "u16_d16_hi", 2, false, high},
};

constexpr Transfer stores[] = {
    {"byte", "b8", "b8", 1},
    {"short", "b16", "b16", 2},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"byte_d16_hi", "d16_hi_b8", "b8_d16_hi", 1, false, high},
    {"short_d16_hi", "d16_hi_b16", "b16_d16_hi", 2, false, high},
};

/// Sets how many bytes a place covers, and returns it as a buffer access if it is one.
const BufferAccess* resize(MemoryPlace& place, unsigned bytes) {
  std::visit([&](auto& access) { access.bytes = bytes; }, place);
  return std::get_if<BufferAccess>(&place);
}

/// The register, or the half of it, that a transfer uses.
Register registerFor(const Wave& wave, const Operand& operand, const Transfer& transfer) {
  Register reg = wave.registerOf(operand);
  if (!isVector(reg) || reg.count != (transfer.bytes + 3) / 4)
    wave.malformed(registerName(reg) + " is the wrong register for " + std::to_string(transfer.bytes) +
                   " bytes");
  if (reg.half == RegisterHalf::Whole)
    reg.half = transfer.half;
  return reg;
}

using In = const AtomicInputs&;

Format formatOf(Term bits) { return bits.width() == 64 ? Format::Double : Format::Single; }

/// Atomics round to nearest whatever the mode, and give the first NaN, quieted.
Term floatSum(Float a, Float b, bool flushes) {
  const FloatMode mode{.underflow = flushes ? Underflow::FlushAfterRounding : Underflow::Keep};
  const Float sum = flushes ? fadd(flush(a), flush(b), mode) : fadd(a, b);
  const Float invalid = fneg(a.withBits(a.bits.like(int64_t(canonicalNaNBits(a.format)))));
  return withNaN(sum, quiet(ite(isNaN(a), a, ite(isNaN(b), b, invalid))).bits).bits;
}

Term addFloat(In in) {
  in.wave.effects().assume("float-atomics");
  const Float old{in.old, formatOf(in.old)};
  const Float data = old.withBits(in.data);
  if (old.format == Format::Double)
    return floatSum(old, data, false);
  if (!in.inLds)
    return floatSum(old, data, !in.wave.target().has("memory-atomic-fadd-f32-denormal-support"));
  return ite(bit(in.wave.mode(), 4), floatSum(old, data, false), floatSum(old, data, true));
}

template <Format format>
Term addPacked(In in) {
  in.wave.effects().assume("float-atomics");
  const auto half = [&](unsigned from) {
    return floatSum({extract(in.old, from, 16), format}, {extract(in.data, from, 16), format}, false);
  };
  return concat(half(16), half(0));
}

template <Float (*pick)(Float, Float)>
Term pickFloat(In in) {
  in.wave.effects().assume("float-atomics");
  const Float old{in.old, formatOf(in.old)};
  const Float data = old.withBits(in.data);
  const Float picked = withNaN(pick(old, data), quiet(old).bits);
  if (in.wave.generation() >= gfx12)
    return picked.bits;
  return ite(isSignalling(old), quiet(old), ite(isSignalling(data), quiet(data), picked)).bits;
}

std::vector<Atomic> listAtomics() {
  std::vector<Atomic> list;
  // `name` is the spelling up to GFX10, and `typed` the later one and that of LDS, without the width.
  const auto integer = [&](const std::string& name, const std::string& typed, Term (*update)(In)) {
    list.push_back({{name, typed + "32"}, {typed + "32"}, 4, update});
    list.push_back({{name + "_x2", typed + "64"}, {typed + "64"}, 8, update});
  };
  integer("add", "add_u", [](In in) { return in.old + in.data; });
  integer("sub", "sub_u", [](In in) { return in.old - in.data; });
  integer("smin", "min_i", [](In in) { return smin(in.old, in.data); });
  integer("umin", "min_u", [](In in) { return umin(in.old, in.data); });
  integer("smax", "max_i", [](In in) { return smax(in.old, in.data); });
  integer("umax", "max_u", [](In in) { return umax(in.old, in.data); });
  integer("and", "and_b", [](In in) { return in.old & in.data; });
  integer("or", "or_b", [](In in) { return in.old | in.data; });
  integer("xor", "xor_b", [](In in) { return in.old ^ in.data; });
  integer("inc", "inc_u", [](In in) { return ite(uge(in.old, in.data), 0, in.old + 1); });
  integer("dec", "dec_u",
          [](In in) { return ite(eq(in.old, 0) | ugt(in.old, in.data), in.data, in.old - 1); });

  const auto swap = [](In in) { return in.data; };
  const auto compareSwap = [](In in) { return ite(eq(in.old, in.compared), in.data, in.old); };
  const auto subtractIfEnough = [](In in) { return ite(uge(in.old, in.data), in.old - in.data, in.old); };
  const auto subtractClamped = [](In in) { return usubSat(in.old, in.data); };
  list.insert(list.end(),
              {
                  {{"swap", "swap_b32"}, {"wrxchg_b32", "storexchg_b32"}, 4, swap},
                  {{"swap_x2", "swap_b64"}, {"wrxchg_b64", "storexchg_b64"}, 8, swap},
                  {{"cmpswap", "cmpswap_b32"}, {"cmpst_b32", "cmpstore_b32"}, 4, compareSwap, true},
                  {{"cmpswap_x2", "cmpswap_b64"}, {"cmpst_b64", "cmpstore_b64"}, 8, compareSwap, true},
                  {{"cond_sub_u32"}, {"cond_sub_u32"}, 4, subtractIfEnough},
                  {{"csub", "csub_u32", "sub_clamp_u32"}, {"sub_clamp_u32"}, 4, subtractClamped},
                  {{"add_f32"}, {"add_f32"}, 4, addFloat},
                  {{"add_f64"}, {"add_f64"}, 8, addFloat},
                  {{"pk_add_f16"}, {"pk_add_f16"}, 4, addPacked<Format::Half>},
                  {{"pk_add_bf16"}, {"pk_add_bf16"}, 4, addPacked<Format::BFloat>},
                  {{"fmin", "min_f32", "min_num_f32"}, {"min_f32", "min_num_f32"}, 4, pickFloat<fmin>},
                  {{"fmax", "max_f32", "max_num_f32"}, {"max_f32", "max_num_f32"}, 4, pickFloat<fmax>},
                  {{"fmin_x2", "min_f64"}, {"min_f64", "min_num_f64"}, 8, pickFloat<fmin>},
                  {{"fmax_x2", "max_f64"}, {"max_f64", "max_num_f64"}, 8, pickFloat<fmax>},
              });
  return list;
}

} // namespace

std::span<const Transfer> loadTransfers() { return loads; }
std::span<const Transfer> storeTransfers() { return stores; }

const std::vector<Atomic>& atomics() {
  static const std::vector<Atomic> list = listAtomics();
  return list;
}

Access lanesAt(const Wave& wave, Space space, Term address) {
  if (space == Space::Private)
    wave.effects().assume("scratch-setup");
  return {.space = space, .address = address, .guard = wave.guard() & wave.active()};
}

Term loadFrom(Wave& wave, MemoryPlace place, unsigned bytes) {
  if (const BufferAccess* buffer = resize(place, bytes))
    return loadBuffer(wave.effects(), *buffer).bits;
  return wave.effects().load(std::get<Access>(place)).bits;
}

void loadInto(Wave& wave, const MemoryPlace& place, const Transfer& transfer, const Operand& destination) {
  const Register reg = registerFor(wave, destination, transfer);
  const unsigned width = reg.half == RegisterHalf::Whole ? 32 * reg.count : 16;
  Term loaded = loadFrom(wave, place, transfer.bytes);
  // Registers with ECC are written whole, so a load of one half clears the other.
  if (width == 16 && wave.target().has("sramecc-support")) {
    if (wave.target().has("sramecc"))
      wave.write({reg.file, reg.index}, wave.graph().constant(32, 0));
    else
      wave.effects().assume("d16-without-ecc");
  }
  wave.write(reg, transfer.isSigned ? sext(loaded, width) : zext(loaded, width));
}

void storeFrom(Wave& wave, MemoryPlace place, const Transfer& transfer, const Operand& data) {
  const Bytes value{trunc(wave.read(registerFor(wave, data, transfer)), 8 * transfer.bytes)};
  if (const BufferAccess* buffer = resize(place, transfer.bytes))
    storeBuffer(wave.effects(), *buffer, value);
  else
    wave.effects().store(std::get<Access>(place), value);
}

Term applyAtomic(Wave& wave, MemoryPlace place, const Atomic& atomic, Term data) {
  const unsigned width = 8 * atomic.bytes;
  if (data.width() != (atomic.compares ? 2 * width : width))
    wave.malformed("the data has the wrong number of registers");
  const BufferAccess* buffer = resize(place, atomic.bytes);
  const bool inLds = !buffer && std::get<Access>(place).space == Space::Local;
  const auto update = [&](Term old) {
    return atomic.update(
        {wave, inLds, old, trunc(data, width), atomic.compares ? extract(data, width, width) : Term()});
  };
  return buffer ? atomicBuffer(wave.effects(), *buffer, update)
                : wave.effects().atomic(std::get<Access>(place), update);
}

bool returnsOldValue(const Instruction& instruction) {
  const Modifier* hint = instruction.modifier("th");
  return instruction.modifier("glc") || instruction.modifier("sc0") ||
         (hint && hint->text.ends_with("RETURN"));
}

void allowMemoryModifiers(const Instruction& instruction, std::initializer_list<std::string_view> names) {
  llvm::SmallVector<std::string_view, 16> allowed = {"glc", "slc", "dlc", "scc",  "sc0",
                                                     "sc1", "nt",  "th",  "scope"};
  allowed.append(names);
  allowModifiers(instruction, allowed);
}

int64_t numberOf(const Wave& wave, const Instruction& instruction, std::string_view modifier) {
  const Modifier* found = instruction.modifier(modifier);
  if (found && found->values.size() != 1)
    wave.malformed(found->name + " takes one number");
  return found ? found->values.front() : 0;
}

Term scratchDescriptor(Graph& graph) {
  // Every record is in range, and lanes are interleaved: ADD_TID_ENABLE and an index stride of 64.
  return concat(graph.constant(64, 0x00e0'0000'ffff'ffff), graph.input("scratch-base", 64, Scope::Wave));
}

} // namespace wavecheck
