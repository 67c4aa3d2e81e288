#include "semantics/isa/memory.h"

#include "codegen/target/alignment.h"
#include "codegen/target/cdna5.h"
#include "semantics/isa/opcode.h"
#include "semantics/isa/tile_loads.h"
#include "semantics/state/flat_scratch.h"
#include "semantics/term/floats.h"
#include "semantics/term/walk.h"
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

unsigned alignmentFor(const Target& target, Space space, unsigned bytes) {
  return space == Space::Local     ? ldsAlignment(target, bytes)
         : space == Space::Private ? scratchAlignment(target, bytes)
                                   : globalAlignment(target, bytes);
}

/// Sets how many bytes a place covers, checks that none is awaited, and returns it as a buffer access if it
/// is one.
const BufferAccess* resize(const Wave& wave, MemoryPlace& place, unsigned bytes, bool isAtomic = false) {
  const Access* plain = std::get_if<Access>(&place);
  const unsigned alignment =
      isAtomic ? bytes : alignmentFor(wave.target(), plain ? plain->space : Space::Global, bytes);
  std::visit(
      [&](auto& access) {
        access.bytes = bytes;
        access.neededAlignment = alignment;
      },
      place);
  if (plain)
    requireArrived(wave, *plain);
  return std::get_if<BufferAccess>(&place);
}

/// Up to GFX8, M0 is the limit of LDS. What lies beyond it is not written, and reads as zero. This leaves the
/// lanes that reach there out of `access`, and returns the condition that a lane does not.
Term applyLdsLimit(const Wave& wave, Access& access) {
  if (access.space != Space::Local || wave.generation() > gfx8 || wave.m0().isOnes())
    return wave.graph().boolean(true);
  const Term within = eq(wave.m0(), -1) | ult(access.address + (access.bytes - 1), wave.m0());
  access.guard = access.guard & within;
  return within;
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

/// Atomics round to nearest whatever the mode, and give the first NaN, quieted. `keeps` is a denormal field
/// of MODE: its low bit keeps inputs, and its high bit outputs.
Term floatSum(Float a, Float b, Term keeps) {
  const Float x = ite(bit(keeps, 0), a, flush(a)), y = ite(bit(keeps, 0), b, flush(b));
  const Float sum = ite(bit(keeps, 1), fadd(x, y), fadd(x, y, {.underflow = Underflow::FlushAfterRounding}));
  const Float invalid = fneg(a.withBits(a.bits.like(int64_t(canonicalNaNBits(a.format)))));
  return withNaN(sum, quiet(ite(isNaN(a), a, ite(isNaN(b), b, invalid))).bits).bits;
}

Term denormalField(In in, Format format) {
  return extract(in.wave.mode(), format == Format::Single ? 4 : 6, 2);
}

/// For sums: RDNA 4 13.2 and CDNA 3 9.2.2.
Term denormalsKept(In in, Format format) {
  Graph& graph = in.wave.graph();
  if (in.inLds && format == Format::BFloat)
    return graph.doubt("lds-bfloat-mode", denormalField(in, Format::Half), denormalField(in, Format::Single));
  if (in.inLds && format != Format::Double)
    return denormalField(in, format);
  if (format != Format::Single)
    return graph.constant(2, 3);
  if (!in.wave.target().has("memory-atomic-fadd-f32-denormal-support"))
    return graph.constant(2, 0);
  if (in.wave.generation() < gfx12)
    in.wave.effects().assume("atomic-add-keeps-denormals");
  return graph.constant(2, 3);
}

Term addFloat(In in) {
  in.wave.effects().assume("float-atomics");
  const Float old{in.old, formatOf(in.old)};
  return floatSum(old, old.withBits(in.data), denormalsKept(in, old.format));
}

template <Format format>
Term addPacked(In in) {
  in.wave.effects().assume("float-atomics");
  const auto half = [&](unsigned from) {
    return floatSum({extract(in.old, from, 16), format}, {extract(in.data, from, 16), format},
                    denormalsKept(in, format));
  };
  return concat(half(16), half(0));
}

/// Whether a minimum or maximum keeps denormals. The guides before RDNA 4 flush them only to compare, but
/// captures of LDS on gfx942, gfx950 and gfx1100 show the winner flushed.
Term orderingKeepsDenormals(In in, Format format) {
  Graph& graph = in.wave.graph();
  const Generation generation = in.wave.generation();
  if (!in.inLds && (generation == gfx9 || generation >= gfx12))
    return graph.boolean(true);
  const Term byMode = bit(denormalField(in, format), 0);
  if (in.inLds && (generation >= gfx11 || in.wave.target().has("gfx940-insts")))
    return byMode;
  return graph.doubt("atomic-min-max-flushes", byMode, graph.boolean(true));
}

/// Of two NaNs, the lane's wins. Before GFX12, a signalling one outranks all else.
template <Float (*pick)(Float, Float)>
Term pickFloat(In in) {
  in.wave.effects().assume("float-atomics");
  const Float old{in.old, formatOf(in.old)};
  const Float data = old.withBits(in.data);
  const Term keeps = orderingKeepsDenormals(in, old.format);
  const Float picked =
      withNaN(pick(ite(keeps, old, flush(old)), ite(keeps, data, flush(data))), quiet(data).bits);
  if (in.wave.generation() >= gfx12)
    return picked.bits;
  return ite(isSignalling(data), quiet(data), ite(isSignalling(old), quiet(old), picked)).bits;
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
                  {{"fmin_x2", "min_f64", "min_num_f64"}, {"min_f64", "min_num_f64"}, 8, pickFloat<fmin>},
                  {{"fmax_x2", "max_f64", "max_num_f64"}, {"max_f64", "max_num_f64"}, 8, pickFloat<fmax>},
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
  return {.space = space,
          .address = address,
          .guard = wave.guard() & wave.active(),
          .ignoresApertures = space == Space::Global};
}

Term loadFrom(Wave& wave, MemoryPlace place, unsigned bytes) {
  if (const BufferAccess* buffer = resize(wave, place, bytes))
    return loadBuffer(wave.effects(), *buffer).bits;
  Access& access = std::get<Access>(place);
  const Term within = applyLdsLimit(wave, access);
  return ite(within, wave.effects().load(access).bits, 0);
}

void loadHalf(Wave& wave, const Register& half, Term value) {
  // Registers with ECC are written whole, so a load of one half clears the other.
  if (const Target& target = wave.target(); target.has("sramecc-support")) {
    const Register whole{half.file, half.index};
    if (target.has("sramecc"))
      wave.write(whole, wave.graph().constant(32, 0));
    else if (target.features.contains(eitherEcc))
      wave.write(whole, ite(wave.graph().input("sramecc", 1, Scope::Wave), 0, wave.read(whole)));
    else
      wave.effects().assume("d16-without-ecc");
  }
  wave.write(half, value);
}

void loadInto(Wave& wave, const MemoryPlace& place, const Transfer& transfer, const Operand& destination) {
  const Register reg = registerFor(wave, destination, transfer);
  const unsigned width = reg.half == RegisterHalf::Whole ? 32 * reg.count : 16;
  const Term loaded = loadFrom(wave, place, transfer.bytes);
  const Term value = transfer.isSigned ? sext(loaded, width) : zext(loaded, width);
  if (width == 16)
    loadHalf(wave, reg, value);
  else
    wave.write(reg, value);
}

void storeFrom(Wave& wave, MemoryPlace place, const Transfer& transfer, const Operand& data) {
  storeTo(wave, place, trunc(wave.read(registerFor(wave, data, transfer)), 8 * transfer.bytes));
}

void storeTo(Wave& wave, MemoryPlace place, Term bits) {
  const Bytes value{bits};
  if (const BufferAccess* buffer = resize(wave, place, bits.width() / 8))
    return storeBuffer(wave.effects(), *buffer, value);
  Access& access = std::get<Access>(place);
  applyLdsLimit(wave, access);
  wave.effects().store(access, value);
}

Term applyAtomic(Wave& wave, MemoryPlace place, const Atomic& atomic, Term data) {
  const unsigned width = 8 * atomic.bytes;
  if (data.width() != (atomic.compares ? 2 * width : width))
    wave.malformed("the data has the wrong number of registers");
  const BufferAccess* buffer = resize(wave, place, atomic.bytes, /*isAtomic=*/true);
  const bool inLds = !buffer && std::get<Access>(place).space == Space::Local;
  const auto update = [&](Term old) {
    return atomic.update(
        {wave, inLds, old, trunc(data, width), atomic.compares ? extract(data, width, width) : Term()});
  };
  if (buffer)
    return atomicBuffer(wave.effects(), *buffer, update);
  Access& access = std::get<Access>(place);
  if (access.space == Space::Flat && atomic.bytes == 8 && mayBeInAperture(wave, access.address)) {
    if (isCdna5(wave.target()))
      wave.effects().assume("flat-scratch-atomics");
    else // RDNA 3 11.1.1. LLVM says the same of earlier processors.
      wave.effects().faultIf(access.guard &
                                 eq(extract(access.address, 32, 32), wave.launch().privateAperture),
                             "a 64-bit flat atomic on private memory");
  }
  const Term within = applyLdsLimit(wave, access);
  return ite(within, wave.effects().atomic(access, update), 0);
}

bool mayBeInAperture(const Wave& wave, Term address) {
  const Launch& launch = wave.launch();
  if (launch.usesFlatPointers)
    return true;
  // Before GFX9 nearly every access is flat, and code learns of the apertures only from the queue.
  if (wave.generation() < gfx9 && !launch.queuePointer)
    return false;
  const std::vector<Term> ofBase =
      isCdna5(wave.target()) ? variablesOf(flat_scratch::base(wave.graph())) : std::vector<Term>();
  return std::ranges::any_of(variablesOf(address), [&](Term variable) {
    return variable == launch.privateAperture || variable == launch.sharedAperture ||
           llvm::is_contained(ofBase, variable);
  });
}

bool returnsOldValue(const Instruction& instruction) {
  const Modifier* hint = instruction.modifier("th");
  return instruction.modifier("glc") || instruction.modifier("sc0") ||
         (hint && hint->text.ends_with("RETURN"));
}

void allowMemoryModifiers(const Instruction& instruction, std::initializer_list<std::string_view> names) {
  llvm::SmallVector<std::string_view, 16> allowed = {"glc", "slc", "dlc", "scc",   "sc0",
                                                     "sc1", "nt",  "th",  "scope", "nv"};
  allowed.append(names);
  allowModifiers(instruction, allowed);
}

int64_t numberOf(const Wave& wave, const Instruction& instruction, std::string_view modifier) {
  const Modifier* found = instruction.modifier(modifier);
  if (found && found->values.size() != 1)
    wave.malformed(found->name + " takes one number");
  return found ? found->values.front() : 0;
}

Term scaledOffset(const Instruction& instruction, Term offset) {
  return instruction.modifier("scale_offset") ? offset * opcodeOf(instruction.mnemonic).bytes : offset;
}

Term scratchDescriptor(Graph& graph) {
  // Every record is in range, and lanes are interleaved: ADD_TID_ENABLE and an index stride of 64.
  return concat(graph.constant(64, 0x00e0'0000'ffff'ffff), graph.input("scratch-base", 64, Scope::Wave));
}

void requireDescriptorSetUp(const Wave& wave, Term guard, Term descriptor) {
  if (const Term wanted = wave.launch().scratchSetUp.descriptor)
    wave.effects().unprovedIf(guard & ne(descriptor, wanted),
                              "the scratch descriptor is not set up as the ABI describes");
}

void requireFlatScratchSetUp(const Wave& wave, Term guard) {
  if (const Term wanted = wave.launch().scratchSetUp.flatScratch)
    wave.effects().unprovedIf(guard & ne(wave.get({RegisterFile::FlatScratch, 0, 2}), wanted),
                              "FLAT_SCRATCH is not set up as the ABI describes");
}

} // namespace wavecheck
