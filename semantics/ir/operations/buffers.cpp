#include "codegen/target/alignment.h"
#include "codegen/target/cdna5.h"
#include "semantics/ir/memory.h"
#include "semantics/ir/operations/tile_loads.h"
#include "semantics/state/buffer.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

namespace wavecheck::ir {
namespace {

constexpr unsigned structured = 1;
constexpr unsigned ordered = 2;
constexpr unsigned formatted = 2;
constexpr unsigned atomicShift = 2;

constexpr std::array<std::pair<const char*, const char*>, 17> atomics{{{"swap", "xchg"},
                                                                       {"add", "add"},
                                                                       {"sub", "sub"},
                                                                       {"smin", "min"},
                                                                       {"umin", "umin"},
                                                                       {"smax", "max"},
                                                                       {"umax", "umax"},
                                                                       {"and", "and"},
                                                                       {"or", "or"},
                                                                       {"xor", "xor"},
                                                                       {"inc", "uinc_wrap"},
                                                                       {"dec", "udec_wrap"},
                                                                       {"cond.sub.u32", "usub_cond"},
                                                                       {"sub.clamp.u32", "usub_sat"},
                                                                       {"fadd", "fadd"},
                                                                       {"fmin", "fmin"},
                                                                       {"fmax", "fmax"}}};

/// Reads the operands from `first` on: descriptor, index if structured, offset, scalar offset and policy.
BufferAccess accessOf(const Operation& op, size_t first, unsigned width) {
  if (width % 8 != 0)
    throw Unsupported("buffer access of part of a byte");
  Context& context = op.context;
  BufferAccess access{
      .generation = bufferGenerationOf(context.target), .bytes = width / 8, .guard = context.guard};
  access.object = op.operands.at(first).facts.argument;
  access.noAlias = op.operands.at(first).facts.noAlias;
  access.descriptor = context.require(op.packed(first++));
  if ((op.variant & structured) != 0)
    access.index = context.require(op.scalar(first++));
  access.offset = context.require(op.scalar(first++));
  access.scalarOffset = context.require(op.scalar(first++));
  const uint64_t policy = op.immediate(first);
  if ((policy >> (context.target.generation >= Generation::Gfx12 ? 6 : 3) & 1) != 0)
    throw Unsupported("swizzled buffer access");
  access.isVolatile = (policy >> 31 & 1) != 0;
  access.neededAlignment = globalAlignment(context.target, access.bytes);
  return access;
}

BufferAccess atomicAccessOf(const Operation& op, size_t first) {
  BufferAccess access = accessOf(op, first, op.resultWidth());
  access.neededAlignment = access.bytes;
  return access;
}

Elements loadResult(const Operation& op, BufferAccess access) {
  access.element = hintFor(op.results[0]);
  access.elementBytes = (op.results[0].width + 7) / 8;
  return fromBytes(loadBuffer(op.context.effects, access), op.results);
}

Elements bufferLoad(const Operation& op) {
  BufferAccess access = accessOf(op, 0, op.resultWidth());
  access.isVolatile |= (op.variant & ordered) != 0;
  return loadResult(op, access);
}

/// A load that also says whether it failed.
Elements loadWithStatus(const Operation& op) {
  Operation data = op;
  data.results.pop_back();
  const std::string form = (op.variant & structured) != 0 ? "struct" : "raw";
  Elements results = perform(
      "llvm.amdgcn." + form + ".buffer.load" + ((op.variant & formatted) != 0 ? ".format" : ""), data);
  results.push_back(op.context.defined(statusOf(op.context.effects, accessOf(op, 0, 32))));
  return results;
}

Elements scalarBufferLoad(const Operation& op) {
  Context& context = op.context;
  const Term descriptor = context.require(op.packed(0)), offset = context.require(op.scalar(1));
  const unsigned bytes = (op.resultWidth() + 7) / 8;
  // The intrinsic is declared to read no memory, so LLVM moves it past stores.
  context.effects.assume("scalar-buffers-constant");
  const bool becomesVectorLoad = descriptor.perLane() || offset.perLane();
  return loadResult(op, {.generation = bufferGenerationOf(context.target),
                         .descriptor = descriptor,
                         .offset = becomesVectorLoad ? offset : alignedForScalarLoad(offset, bytes),
                         .bytes = bytes,
                         .guard = context.guard,
                         .isScalar = true,
                         .invariant = true});
}

/// The operands are the descriptor, the LDS pointer, the size, and then those of a plain load with a constant
/// offset before the policy.
Elements bufferLoadToLds(const Operation& op) {
  Operation plain = op;
  const Term offset = op.scalar(op.operands.size() - 2).bits;
  plain.operands.erase(plain.operands.end() - 2);
  plain.operands.erase(plain.operands.begin() + 1, plain.operands.begin() + 3);
  BufferAccess access = accessOf(plain, 0, 8 * bytesToLds(op));
  access.offset = access.offset + offset;
  return storeInLds(op, loadBuffer(op.context.effects, access), offset);
}

Elements bufferStore(const Operation& op) {
  const BufferAccess access = accessOf(op, 1, op.packed(0).bits.width());
  storeBuffer(op.context.effects, access, toBytes(op.context, op.operands[0].elements));
  return {};
}

Elements bufferAtomic(const Operation& op) {
  const AtomicUpdate update =
      atomicUpdate(op.context, atomics.at(op.variant >> atomicShift).second, op.operands[0]);
  return op.unpacked(op.context.defined(atomicBuffer(op.context.effects, atomicAccessOf(op, 1), update)));
}

Elements bufferCompareAndSwap(const Operation& op) {
  const Term desired = op.context.freeze(op.scalar(0));
  const Term expected = op.context.freeze(op.scalar(1));
  const auto update = [&](Term old) { return ite(eq(old, expected), desired, old); };
  return {op.context.defined(atomicBuffer(op.context.effects, atomicAccessOf(op, 2), update))};
}

Term makeWideDescriptor(Site& s) {
  const Term records = zext(s[2], 64);
  s.context.effects.assume("descriptor-fields-fit");
  s.poisonIf(ne(lshr(s[0], 57) | lshr(records, 45), 0));
  return join({trunc(s[0], 57), zext(trunc(records, 45), 51), s[1], trunc(s[3], 4)});
}

/// From base, stride, size and flags.
Term makeDescriptor(Site& s) {
  const Term descriptor = isCdna5(s.context.target) ? makeWideDescriptor(s)
                                                    : join({trunc(s[0], 48), s[1], trunc(s[2], 32), s[3]});
  return s.type.width == descriptor.width() ? descriptor : concat(descriptor, s[3].like(0));
}

} // namespace

void addBufferOperations(OperationTable& table) {
  table.family("Buffers");
  table.each("llvm.amdgcn.make.buffer.rsrc", makeDescriptor);
  table.whole("llvm.amdgcn.s.buffer.load", scalarBufferLoad);
  for (const std::string_view form : {"raw", "raw.ptr", "struct", "struct.ptr"}) {
    const std::string prefix = "llvm.amdgcn." + std::string(form);
    const unsigned variant = form.starts_with("struct") ? structured : 0;
    table.whole(prefix + ".buffer.load", bufferLoad, variant);
    table.whole(prefix + ".buffer.load(tfe)", loadWithStatus, variant);
    table.whole(prefix + ".buffer.load.format(tfe)", loadWithStatus, variant | formatted);
    table.whole(prefix + ".atomic.buffer.load", bufferLoad, variant | ordered);
    table.whole(prefix + ".buffer.load.lds", bufferLoadToLds, variant);
    table.whole(prefix + ".buffer.store", bufferStore, variant);
    table.whole(prefix + ".buffer.atomic.cmpswap", bufferCompareAndSwap, variant);
    for (unsigned index = 0; index < atomics.size(); ++index)
      table.whole(prefix + ".buffer.atomic." + atomics.at(index).first, bufferAtomic,
                  variant | index << atomicShift);
  }
}

} // namespace wavecheck::ir
