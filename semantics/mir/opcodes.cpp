#include "semantics/mir/opcodes.h"

#include "semantics/ir/float_rules.h"
#include "semantics/ir/memory.h"
#include "semantics/state/integer_formulas.h"
#include "support/errors.h"

#include <cmath>

namespace wavecheck::ir {
namespace {

/// An opcode that means what an IR operation does.
struct Alias {
  std::string_view opcode;
  std::string_view operation;
  unsigned floatOperands = 0;
  bool givesFloat = false;
};

// clang-format off
constexpr Alias aliases[] = {
    {"G_ADD", "add"}, {"G_SUB", "sub"}, {"G_MUL", "mul"}, {"G_SDIV", "sdiv"}, {"G_UDIV", "udiv"},
    {"G_SREM", "srem"}, {"G_UREM", "urem"}, {"G_AND", "and"}, {"G_OR", "or"}, {"G_XOR", "xor"},
    {"G_SHL", "shl"}, {"G_LSHR", "lshr"}, {"G_ASHR", "ashr"}, {"G_FSHL", "llvm.fshl"}, {"G_FSHR", "llvm.fshr"},
    {"G_TRUNC", "trunc"}, {"G_ZEXT", "zext"}, {"G_SEXT", "sext"},
    {"G_SCMP", "llvm.scmp"}, {"G_UCMP", "llvm.ucmp"},
    {"G_SMIN", "llvm.smin"}, {"G_SMAX", "llvm.smax"}, {"G_UMIN", "llvm.umin"}, {"G_UMAX", "llvm.umax"},
    {"G_UADDO", "llvm.uadd.with.overflow"}, {"G_SADDO", "llvm.sadd.with.overflow"},
    {"G_USUBO", "llvm.usub.with.overflow"}, {"G_SSUBO", "llvm.ssub.with.overflow"},
    {"G_UMULO", "llvm.umul.with.overflow"}, {"G_SMULO", "llvm.smul.with.overflow"},
    {"G_UADDSAT", "llvm.uadd.sat"}, {"G_SADDSAT", "llvm.sadd.sat"}, {"G_USHLSAT", "llvm.ushl.sat"},
    {"G_USUBSAT", "llvm.usub.sat"}, {"G_SSUBSAT", "llvm.ssub.sat"}, {"G_SSHLSAT", "llvm.sshl.sat"},
    {"G_SMULFIX", "llvm.smul.fix"}, {"G_SMULFIXSAT", "llvm.smul.fix.sat"},
    {"G_UMULFIX", "llvm.umul.fix"}, {"G_UMULFIXSAT", "llvm.umul.fix.sat"},
    {"G_CTPOP", "llvm.ctpop"}, {"G_BSWAP", "llvm.bswap"}, {"G_BITREVERSE", "llvm.bitreverse"},
    {"G_FREEZE", "freeze"}, {"G_BITCAST", "bitcast"}, {"G_UNMERGE_VALUES", "bitcast"},
    {"G_CONSTANT", "bitcast"}, {"G_FCONSTANT", "bitcast"}, {"G_CONSTANT_FOLD_BARRIER", "bitcast"},
    {"G_EXTRACT_VECTOR_ELT", "extractelement"}, {"G_INSERT_VECTOR_ELT", "insertelement"},
    {"G_SHUFFLE_VECTOR", "shufflevector"},
    {"G_EXTRACT_SUBVECTOR", "llvm.vector.extract"}, {"G_INSERT_SUBVECTOR", "llvm.vector.insert"},
    {"G_VECREDUCE_ADD", "llvm.vector.reduce.add"}, {"G_VECREDUCE_MUL", "llvm.vector.reduce.mul"},
    {"G_VECREDUCE_AND", "llvm.vector.reduce.and"}, {"G_VECREDUCE_OR", "llvm.vector.reduce.or"},
    {"G_VECREDUCE_XOR", "llvm.vector.reduce.xor"},
    {"G_VECREDUCE_SMIN", "llvm.vector.reduce.smin"}, {"G_VECREDUCE_SMAX", "llvm.vector.reduce.smax"},
    {"G_VECREDUCE_UMIN", "llvm.vector.reduce.umin"}, {"G_VECREDUCE_UMAX", "llvm.vector.reduce.umax"},
    {"G_VECREDUCE_SEQ_FADD", "llvm.vector.reduce.fadd", 2, true},
    {"G_VECREDUCE_SEQ_FMUL", "llvm.vector.reduce.fmul", 2, true},
    {"G_VECREDUCE_FMIN", "llvm.vector.reduce.fmin", 1, true},
    {"G_VECREDUCE_FMAX", "llvm.vector.reduce.fmax", 1, true},
    {"G_PTRTOINT", "ptrtoint"}, {"G_INTTOPTR", "inttoptr"},
    {"G_ADDRSPACE_CAST", "addrspacecast"},
    {"G_FENCE", "fence"}, {"G_PREFETCH", "llvm.donothing"}, {"G_TRAP", "llvm.trap"},
    {"G_FADD", "fadd", 2, true}, {"G_FSUB", "fsub", 2, true}, {"G_FMUL", "fmul", 2, true},
    {"G_FDIV", "fdiv", 2, true}, {"G_FREM", "frem", 2, true}, {"G_FMA", "llvm.fma", 3, true},
    {"G_STRICT_FADD", "fadd", 2, true}, {"G_STRICT_FSUB", "fsub", 2, true}, {"G_STRICT_FMUL", "fmul", 2, true},
    {"G_STRICT_FMA", "llvm.fma", 3, true}, {"G_STRICT_FLDEXP", "llvm.ldexp", 1, true},
    {"G_FNEG", "fneg", 1, true}, {"G_FABS", "llvm.fabs", 1, true}, {"G_FCOPYSIGN", "llvm.copysign", 2, true},
    {"G_FSQRT", "llvm.sqrt", 1, true}, {"G_FCANONICALIZE", "llvm.canonicalize", 1, true},
    {"G_FLDEXP", "llvm.ldexp", 1, true}, {"G_FFREXP", "llvm.frexp", 1, true}, {"G_FMODF", "llvm.modf", 1, true},
    {"G_FMINNUM", "llvm.minnum", 2, true}, {"G_FMAXNUM", "llvm.maxnum", 2, true},
    {"G_FMINIMUM", "llvm.minimum", 2, true}, {"G_FMAXIMUM", "llvm.maximum", 2, true},
    {"G_FMINIMUMNUM", "llvm.minimumnum", 2, true}, {"G_FMAXIMUMNUM", "llvm.maximumnum", 2, true},
    {"G_FFLOOR", "llvm.floor", 1, true}, {"G_FCEIL", "llvm.ceil", 1, true},
    {"G_FRINT", "llvm.rint", 1, true}, {"G_FNEARBYINT", "llvm.nearbyint", 1, true},
    {"G_INTRINSIC_TRUNC", "llvm.trunc", 1, true}, {"G_INTRINSIC_ROUND", "llvm.round", 1, true},
    {"G_INTRINSIC_ROUNDEVEN", "llvm.roundeven", 1, true},
    {"G_INTRINSIC_FPTRUNC_ROUND", "llvm.fptrunc.round", 1, true},
    {"G_FPEXT", "fpext", 1, true}, {"G_FPTRUNC", "fptrunc", 1, true},
    {"G_SITOFP", "sitofp", 0, true}, {"G_UITOFP", "uitofp", 0, true},
    {"G_FPTOSI", "fptosi", 1}, {"G_FPTOUI", "fptoui", 1},
    {"G_FPTOSI_SAT", "llvm.fptosi.sat", 1}, {"G_FPTOUI_SAT", "llvm.fptoui.sat", 1},
    {"G_LROUND", "llvm.lround", 1}, {"G_LLROUND", "llvm.llround", 1},
    {"G_INTRINSIC_LRINT", "llvm.lrint", 1}, {"G_INTRINSIC_LLRINT", "llvm.llrint", 1},
    {"G_IS_FPCLASS", "llvm.is.fpclass"},
    {"G_FEXP", "llvm.exp", 1, true}, {"G_FEXP2", "llvm.exp2", 1, true}, {"G_FEXP10", "llvm.exp10", 1, true},
    {"G_FLOG", "llvm.log", 1, true}, {"G_FLOG2", "llvm.log2", 1, true}, {"G_FLOG10", "llvm.log10", 1, true},
    {"G_FPOW", "llvm.pow", 2, true}, {"G_FPOWI", "llvm.powi", 1, true},
    {"G_FSIN", "llvm.sin", 1, true}, {"G_FCOS", "llvm.cos", 1, true},
    {"G_AMDGPU_FMED3", "llvm.amdgcn.fmed3", 3, true}, {"G_AMDGPU_RCP_IFLAG", "llvm.amdgcn.rcp", 1, true},
    {"G_AMDGPU_CVT_PK_I16_I32", "llvm.amdgcn.cvt.pk.i16"},
    {"G_AMDGPU_READANYLANE", "llvm.amdgcn.readfirstlane"},
    {"G_AMDGPU_S_MUL_U64_U32", "mul"}, {"G_AMDGPU_S_MUL_I64_I32", "mul"},
    // These have meanings of their own below.
    {"G_FCMP", "", 2}, {"G_FMAD", "", 3, true}, {"G_FMINNUM_IEEE", "", 2, true}, {"G_FMAXNUM_IEEE", "", 2, true},
    {"G_AMDGPU_CLAMP", "", 1, true}, {"G_AMDGPU_FMIN_LEGACY", "", 2, true}, {"G_AMDGPU_FMAX_LEGACY", "", 2, true},
};
// clang-format on

Alias aliasOf(std::string_view opcode) {
  const auto* alias = std::ranges::find(aliases, opcode, &Alias::opcode);
  return alias == std::end(aliases) ? Alias{} : *alias;
}

enum Signedness : unsigned { Unsigned, Signed };

bool isSigned(const Site& s) { return s.operation.variant == Signed; }
Term extended(const Site& s, size_t operand, unsigned width) {
  return isSigned(s) ? sext(s[operand], width) : zext(s[operand], width);
}

/// This element of an IR operation on other operands.
Term as(Site& s, std::string_view name, llvm::ArrayRef<Term> operands) {
  Operation operation{s.context, {}, {s.type}};
  for (const Term operand : operands)
    operation.operands.push_back({{s.context.defined(operand)}, ScalarType{operand.width()}});
  const Element result = perform(name, std::move(operation))[0];
  s.poisonIf(result.poison);
  return result.bits;
}

Term anyExtend(Context& context, Term bits, unsigned width) {
  return width > bits.width() ? concat(context.undef(width - bits.width()).bits, bits) : bits;
}

/// After the legalizer a condition may be wider than a bit, and is then 0 or 1.
Elements comparison(const Operation& op) {
  Operation narrow = op;
  narrow.results.assign(op.results.size(), ScalarType{1});
  Elements results = perform(op.variant == 0 ? "icmp" : "fcmp", std::move(narrow));
  for (Element& result : results)
    result.bits = zext(result.bits, op.results[0].width);
  return results;
}

Elements selection(const Operation& op) {
  Operation narrow = op;
  for (Element& condition : narrow.operands[0].elements)
    condition.bits = bit(condition.bits, 0);
  return perform("select", std::move(narrow));
}

Elements merge(const Operation& op) {
  Elements pieces;
  for (const Operand& operand : op.operands)
    pieces.insert(pieces.end(), operand.elements.begin(), operand.elements.end());
  return regroup(pieces, op.results);
}

Elements buildVector(const Operation& op) {
  Elements results;
  for (size_t index = 0; index < op.results.size(); ++index) {
    results.push_back(op.scalar(op.operands.size() == 1 ? 0 : index));
    results.back().bits = trunc(results.back().bits, op.results[index].width);
  }
  return results;
}

Elements undefined(const Operation& op) {
  Elements results;
  for (const ScalarType& type : op.results)
    results.push_back(op.context.undef(type.width));
  return results;
}

/// The elements, or parts of them, that hold `width` bits from `low` up.
Elements bitsOf(const Operand& value, uint64_t low, uint64_t width) {
  Elements pieces;
  while (width > 0) {
    const Element& element = value.elements.at(low / value.type.width);
    const unsigned taken = std::min<uint64_t>(width, value.type.width - low % value.type.width);
    pieces.push_back({extract(element.bits, low % value.type.width, taken), element.poison});
    low += taken;
    width -= taken;
  }
  return pieces;
}

Elements insertBits(const Operation& op) {
  const uint64_t low = op.immediate(2);
  const uint64_t high = low + op.packed(1).bits.width();
  Elements pieces = bitsOf(op.operands[0], 0, low);
  for (const Elements& more :
       {op.operands[1].elements, bitsOf(op.operands[0], high, op.resultWidth() - high)})
    pieces.insert(pieces.end(), more.begin(), more.end());
  return regroup(pieces, op.results);
}

Term extendInRegister(Site& s) {
  const Term low = trunc(s[0], s.operation.immediate(1));
  return isSigned(s) ? sext(low, s.type.width) : zext(low, s.type.width);
}

Term assertExtended(Site& s) {
  s.poisonIf(ne(s[0], extendInRegister(s)));
  return s[0];
}

template <bool Subtracts>
Term withCarry(Site& s) {
  const unsigned width = s.type.width;
  const Term in = bit(s[2], 0);
  const Term result = Subtracts ? s[0] - s[1] - zext(in, width) : s[0] + s[1] + zext(in, width);
  if (isSigned(s))
    s.second = signBit((s[0] ^ result) & (Subtracts ? s[0] ^ s[1] : s[1] ^ result));
  else
    s.second = Subtracts ? borrow(s[0], s[1], in) : carry(s[0], s[1], in);
  return result;
}

Term divideWithRemainder(Site& s) {
  s.context.undefinedIf(s.element(1).poison);
  s.second = as(s, isSigned(s) ? "srem" : "urem", {s[0], s[1]});
  return as(s, isSigned(s) ? "sdiv" : "udiv", {s[0], s[1]});
}

Term highProduct(Site& s) {
  const unsigned width = s.type.width;
  return extract(extended(s, 0, 2 * width) * extended(s, 1, 2 * width), width, width);
}

Term wideMultiplyAdd(Site& s) {
  if (s[2].width() != 64)
    throw Unsupported("64-bit multiply-add with an addend of another size");
  s.second = bit(extended(s, 0, 65) * extended(s, 1, 65) + extended(s, 2, 65), 64);
  return extended(s, 0, 64) * extended(s, 1, 64) + s[2];
}

Term bitField(Site& s) {
  const unsigned width = s.type.width;
  const Term offset = zext(s[1], width);
  const Term size = zext(s[2], width);
  s.poisonIf(uge(offset, width) | ugt(size, offset.like(width) - offset));
  const Term spare = size.like(width) - size;
  const Term top = shl(s[0], spare - offset);
  return ite(eq(size, 0), 0, isSigned(s) ? ashr(top, spare) : lshr(top, spare));
}

Term median(Site& s) {
  const auto least = isSigned(s) ? smin : umin;
  const auto most = isSigned(s) ? smax : umax;
  return most(least(s[0], s[1]), least(most(s[0], s[1]), s[2]));
}

Term countZeros(Site& s) {
  const Term poisonOnZero = s.context.graph.boolean((s.operation.variant & 1) != 0);
  return as(s, s.operation.variant < 2 ? "llvm.ctlz" : "llvm.cttz", {s[0], poisonOnZero});
}

Term addToPointer(Site& s) {
  const Element offset{sext(s[1], indexWidth(s[0])), s.poison};
  const Element result = advance(s.context, s.element(0), *s.type.addressSpace, offset, s.flags);
  s.poisonIf(result.poison);
  return result.bits;
}

template <Float (*Pick)(Float, Float)>
Term ieeeExtremum(Site& s) {
  const Float a = s.input(0);
  const Float result = asOutput(s.context, Pick(a, s.input(1)));
  return withAnyNaN(ite(isSignalling(s.raw(0)) | isSignalling(s.raw(1)), a.like(NAN), result), {}).bits;
}

Term clampToUnit(Site& s) {
  const Float a = s.input(0);
  const Float clamped = fmin(fmax(a, a.like(0)), a.like(1));
  return s.context.launch.dx10Clamp ? clamped.bits : withAnyNaN(ite(isNaN(a), a, clamped), a).bits;
}

void addBitMoves(OperationTable& table) {
  table.whole("G_IMPLICIT_DEF", undefined);
  table.whole("IMPLICIT_DEF", undefined);
  table.whole("G_MERGE_VALUES", merge);
  table.whole("G_CONCAT_VECTORS", merge);
  for (const char* opcode : {"G_BUILD_VECTOR", "G_BUILD_VECTOR_TRUNC", "G_SPLAT_VECTOR"})
    table.whole(opcode, buildVector);
  table.whole("G_EXTRACT", [](const Operation& op) {
    return regroup(bitsOf(op.operands[0], op.immediate(1), op.resultWidth()), op.results);
  });
  table.whole("G_INSERT", insertBits);
  table.whole("G_SELECT", selection);
  table.each("G_ANYEXT", [](Site& s) { return anyExtend(s.context, s[0], s.type.width); });
  table.each("G_SEXT_INREG", extendInRegister, Signed);
  table.each("G_ASSERT_SEXT", assertExtended, Signed);
  table.each("G_ASSERT_ZEXT", assertExtended, Unsigned);
  table.each("G_ASSERT_ALIGN", [](Site& s) {
    s.poisonIf(ne(s[0] & int64_t(s.operation.immediate(1) - 1), 0));
    return s[0];
  });
  for (const char* opcode : {"G_AMDGPU_COPY_SCC_VCC", "G_AMDGPU_COPY_VCC_SCC"})
    table.each(opcode, [](Site& s) { return zext(bit(s[0], 0), s.type.width); });
}

void addIntegers(OperationTable& table) {
  table.whole("G_ICMP", comparison, 0);
  table.each("G_PTR_ADD", addToPointer);
  // Unlike IR, MIR lets the mask be wider than the pointer.
  table.each("G_PTRMASK", [](Site& s) {
    return as(s, "llvm.ptrmask", {s[0], trunc(s[1], std::min(s[0].width(), s[1].width()))});
  });
  table.each("G_ABS", [](Site& s) { return smax(s[0], -s[0]); });
  table.each("G_ROTL", [](Site& s) { return as(s, "llvm.fshl", {s[0], s[0], s[1]}); });
  table.each("G_ROTR", [](Site& s) { return as(s, "llvm.fshr", {s[0], s[0], s[1]}); });
  table.each("G_CTLZ", countZeros, 0);
  table.each("G_CTLZ_ZERO_UNDEF", countZeros, 1);
  table.each("G_CTTZ", countZeros, 2);
  table.each("G_CTTZ_ZERO_UNDEF", countZeros, 3);
  table.each("G_ABDS", [](Site& s) { return smax(s[0], s[1]) - smin(s[0], s[1]); });
  table.each("G_ABDU", [](Site& s) { return umax(s[0], s[1]) - umin(s[0], s[1]); });
  for (const Signedness sign : {Unsigned, Signed}) {
    const std::string prefix = sign == Signed ? "G_S" : "G_U";
    table.eachPair(prefix + "ADDE", withCarry<false>, sign);
    table.eachPair(prefix + "SUBE", withCarry<true>, sign);
    table.eachPair(prefix + "DIVREM", divideWithRemainder, sign);
    table.each(prefix + "MULH", highProduct, sign);
    table.each(prefix + "BFX", bitField, sign);
    table.each(sign == Signed ? "G_AMDGPU_SMED3" : "G_AMDGPU_UMED3", median, sign);
    table.eachPair(sign == Signed ? "G_AMDGPU_MAD_I64_I32" : "G_AMDGPU_MAD_U64_U32", wideMultiplyAdd, sign);
  }
  table.each("G_AMDGPU_FFBH_U32", [](Site& s) { return firstOneFromTop(s[0]); });
  table.each("G_AMDGPU_FFBL_B32", [](Site& s) { return firstOneFromBottom(s[0]); });
}

void addFloats(OperationTable& table) {
  table.whole("G_FCMP", comparison, 1);
  table.each("G_FMAD", [](Site& s) { return as(s, "fadd", {as(s, "fmul", {s[0], s[1]}), s[2]}); });
  table.each("G_FMINNUM_IEEE", ieeeExtremum<fmin>);
  table.each("G_FMAXNUM_IEEE", ieeeExtremum<fmax>);
  table.each("G_AMDGPU_CLAMP", clampToUnit);
  table.each("G_AMDGPU_FMIN_LEGACY", [](Site& s) { return ite(fless(s.raw(0), s.raw(1)), s[0], s[1]); });
  table.each("G_AMDGPU_FMAX_LEGACY", [](Site& s) {
    const Term tie = s.context.graph.doubt("max-legacy-tie", s[1], s[0]);
    return ite(fless(s.raw(1), s.raw(0)), s[0], ite(fequal(s.raw(0), s.raw(1)), tie, s[1]));
  });
  for (unsigned byte = 0; byte < 4; ++byte)
    table.each(
        "G_AMDGPU_CVT_F32_UBYTE" + std::to_string(byte),
        [](Site& s) { return fromUnsigned(extract(s[0], 8 * s.operation.variant, 8), Format::Single).bits; },
        byte);
}

} // namespace

const OperationTable& genericOpcodes() {
  static const OperationTable table = [] {
    OperationTable all;
    for (const Alias& alias : aliases)
      if (!alias.operation.empty())
        all.add(alias.opcode, OperationTable::instance()[alias.operation]);
    addBitMoves(all);
    addIntegers(all);
    addFloats(all);
    return all;
  }();
  return table;
}

unsigned floatOperandsOf(std::string_view opcode) { return aliasOf(opcode).floatOperands; }
bool givesFloat(std::string_view opcode) { return aliasOf(opcode).givesFloat; }

Elements withQuietNaNs(std::string_view name, Elements results, const Operation& operation) {
  // clang-format off
  constexpr std::array quieting{
      "G_FADD", "G_FSUB", "G_FMUL", "G_FMA", "G_FMAD", "G_FDIV", "G_FSQRT", "G_FPEXT", "G_FPTRUNC", "G_FLDEXP",
      "llvm.amdgcn.log", "llvm.amdgcn.exp2", "llvm.amdgcn.rcp", "llvm.amdgcn.rsq", "llvm.amdgcn.sqrt",
      "llvm.amdgcn.sin", "llvm.amdgcn.cos", "llvm.amdgcn.fract"};
  // clang-format on
  if (!operation.context.launch.ieeeMode || !llvm::is_contained(quieting, name))
    return results;
  for (auto [result, type] : llvm::zip(results, operation.results))
    if (const std::optional<Format> format = formatOf(type))
      result.bits = withAnyNaN({result.bits, *format}, {}).bits;
  return results;
}

std::optional<Elements> controlFlowIntrinsic(std::string_view name, const Operation& op) {
  const auto isSet = [&](size_t operand) { return bit(op.context.require(op.scalar(operand)), 0); };
  const auto asMask = [&](Term condition) {
    return op.context.defined(sext(condition, op.results.back().width));
  };
  if (name == "llvm.amdgcn.if" || name == "llvm.amdgcn.else")
    return Elements{op.context.defined(isSet(0)), asMask(~isSet(0))};
  if (name == "llvm.amdgcn.if.break")
    return Elements{asMask(isSet(0) | isSet(1))};
  if (name == "llvm.amdgcn.loop")
    return Elements{op.context.defined(isSet(0))};
  return name == "llvm.amdgcn.end.cf" ? std::optional(Elements{}) : std::nullopt;
}

void setDenormalMode(FunctionRules& rules, Term bits) {
  rules.single = {~bit(bits, 0), ~bit(bits, 1)};
  rules.others = {~bit(bits, 2), ~bit(bits, 3)};
}

} // namespace wavecheck::ir
