#include "semantics/term/sieve.h"

#include "semantics/term/float_format.h"
#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"
#include "support/bits.h"
#include "support/llvm_options.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include <cmath>
#include <set>

namespace wavecheck {
namespace {

using llvm::Value;

constexpr unsigned lanes = 16;
constexpr size_t mostTerms = 1500;

bool hasVectorForm(Term term) {
  if (term.width() > 64 || hasTrait(term, OpTraits::Opaque) || (term.is(Op::UDiv) && term.width() > 32))
    return false;
  if (!hasTrait(term, OpTraits::Float) || term.is(Op::FRoundToIntegral))
    return true;
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  const bool narrow = widthOf(detail.format) == 16;
  if (detail.mode.rounding != Rounding::NearestEven)
    return false;
  // The 16-bit formats go through f32, which rounds a sum, product, quotient or root as one rounding would.
  switch (term.op()) {
  case Op::FRem:
  case Op::Math: return false;
  case Op::Fma: return !narrow && detail.scale == 0;
  case Op::FScale: return detail.format == Format::Single;
  case Op::FConvert: return detail.from != Format::Double || !narrow;
  case Op::FromSigned:
  case Op::FromUnsigned: return !narrow;
  default: return true;
  }
}

/// A term in each form that its users may want. The code generator drops those that none does.
struct Forms {
  Value* bits = nullptr; ///< In lanes of 32 or 64 bits, with the unused ones zero.
  Value* mask = nullptr; ///< Of a condition: all ones or all zeros.
  Value* real = nullptr; ///< If set, the bits read as `format`, but with any NaN for a NaN.
  Format format = Format::Single;
  bool anyNaN = false; ///< `bits` too has any NaN, where the term has the canonical one.
};

class LoopWriter {
public:
  explicit LoopWriter(llvm::Module& module) : ir_(module.getContext()) {
    function_ = llvm::Function::Create(llvm::FunctionType::get(ir_.getInt32Ty(), ir_.getInt32Ty(), false),
                                       llvm::Function::ExternalLinkage, "loop", module);
  }

  void write(Term condition) {
    const std::vector<Term> terms = postOrder(condition);
    noteDecidingNaNs(condition);
    llvm::BasicBlock *before = block(), *loop = block(), *after = block();
    ir_.SetInsertPoint(before);
    for (const Term term : terms)
      if (!term.perLane())
        forms_[term] = formsOf(term);
    Value* suspectBefore = takeSuspects();
    Value* firstIndices = ir_.CreateStepVector(typeFor(32));
    ir_.CreateBr(loop);

    ir_.SetInsertPoint(loop);
    llvm::PHINode *suspect = ir_.CreatePHI(typeFor(32), 2), *start = ir_.CreatePHI(ir_.getInt64Ty(), 2);
    indices_ = ir_.CreatePHI(typeFor(32), 2);
    uint64_t count = 1;
    for (const Term term : terms) {
      if (term.perLane())
        forms_[term] = formsOf(term);
      if (term.perLane() && term.is(Op::Var))
        count = uint64_t{1} << term.width();
    }
    Value* suspectNow = ir_.CreateOr({suspect, forms_[condition].mask, takeSuspects()});
    Value* next = ir_.CreateAdd(start, ir_.getInt64(lanes));
    const auto carry = [&](llvm::PHINode* phi, Value* first, Value* later) {
      phi->addIncoming(first, before);
      phi->addIncoming(later, loop);
    };
    carry(suspect, suspectBefore, suspectNow);
    carry(start, ir_.getInt64(0), next);
    carry(indices_, firstIndices, ir_.CreateAdd(indices_, number(32, lanes)));
    ir_.CreateCondBr(ir_.CreateICmpULT(next, ir_.getInt64(count)), loop, after);

    ir_.SetInsertPoint(after);
    ir_.CreateRet(ir_.CreateOrReduce(suspectNow));
  }

private:
  /// Where a NaN makes the condition hold whatever else happens, it does not matter which NaN it is.
  void noteDecidingNaNs(Term condition) {
    if (condition.is(Op::IsNaN))
      decidingNaNs_.insert({condition[0].id(), FloatDetail::unpack(condition.detail()).format});
    if (condition.is(Op::Or) && !std::exchange(visited_[condition], 1))
      for (const Term part : condition.operands())
        noteDecidingNaNs(part);
  }

  llvm::BasicBlock* block() { return llvm::BasicBlock::Create(ir_.getContext(), "", function_); }
  static llvm::Type* vectorOf(llvm::Type* element) { return llvm::FixedVectorType::get(element, lanes); }
  llvm::Type* typeFor(unsigned width) { return vectorOf(ir_.getIntNTy(width <= 32 ? 32 : 64)); }
  llvm::Type* typeFor(Format format) {
    return vectorOf(format == Format::Double ? ir_.getDoubleTy() : ir_.getFloatTy());
  }
  Value* number(unsigned width, uint64_t value) { return llvm::ConstantInt::get(typeFor(width), value); }
  Value* fitted(Value* bits, unsigned width) {
    return ir_.CreateAnd(ir_.CreateZExtOrTrunc(bits, typeFor(width)), lowMask(width));
  }
  Value* signExtended(Term term) {
    Value* bits = bitsOf(term);
    const unsigned spare = bits->getType()->getScalarSizeInBits() - term.width();
    return ir_.CreateAShr(ir_.CreateShl(bits, spare), spare);
  }

  Forms fromMask(Value* mask) { return {ir_.CreateAnd(mask, 1), mask}; }
  Forms fromTest(Value* holds) { return fromMask(ir_.CreateSExt(holds, typeFor(32))); }
  Forms fromBits(Value* bits, unsigned width) {
    bits = fitted(bits, width);
    return {bits, width == 1 ? ir_.CreateNeg(bits) : nullptr};
  }

  Value* bitsOf(Term term) {
    const Forms forms = forms_[term];
    if (!forms.anyNaN || decidingNaNs_.contains({term.id(), forms.format}) ||
        (term.is(Op::FConvert) &&
         decidingNaNs_.contains({term[0].id(), FloatDetail::unpack(term.detail()).from})))
      return forms.bits;
    return ir_.CreateSelect(isNaN(term, forms.format), number(term.width(), canonicalNaNBits(forms.format)),
                            forms.bits);
  }

  bool hasReal(Term term, Format format) { return forms_[term].real && forms_[term].format == format; }

  /// With any NaN for a NaN.
  Value* looseBitsOf(Term term, Format format) {
    return hasReal(term, format) ? forms_[term].bits : bitsOf(term);
  }

  Value* realOf(Term term, Format format) {
    if (hasReal(term, format))
      return forms_[term].real;
    return decoded(bitsOf(term), format);
  }

  Value* decoded(Value* bits, Format format) {
    if (format != Format::Half)
      return ir_.CreateBitCast(ir_.CreateShl(bits, format == Format::BFloat ? 16 : 0), typeFor(format));
    Value* narrow = ir_.CreateTrunc(bits, vectorOf(ir_.getInt16Ty()));
    return ir_.CreateFPExt(ir_.CreateBitCast(narrow, vectorOf(ir_.getHalfTy())), typeFor(format));
  }

  /// Halves are slow to widen, so what their bits show is read there.
  Value* isNaN(Term term, Format format) {
    if (format != Format::Half)
      return ir_.CreateFCmpUNO(realOf(term, format), realOf(term, format));
    return ir_.CreateICmpSGT(ir_.CreateAnd(looseBitsOf(term, format), signMask(format) - 1),
                             number(16, infinityBits(format)));
  }

  Value* areEqual(Term a, Term b, Format format) {
    const uint64_t magnitude = b.isConstant() ? b.value().getZExtValue() & ~signMask(format) : 0;
    if (format == Format::Half && magnitude != 0 && magnitude <= infinityBits(format))
      return ir_.CreateICmpEQ(bitsOf(a), bitsOf(b));
    return ir_.CreateFCmpOEQ(realOf(a, format), realOf(b, format));
  }

  Value* encoded(Value* real, Format format) {
    if (format == Format::Half)
      return ir_.CreateZExt(
          ir_.CreateBitCast(ir_.CreateFPTrunc(real, vectorOf(ir_.getHalfTy())), vectorOf(ir_.getInt16Ty())),
          typeFor(16));
    Value* bits = ir_.CreateBitCast(real, typeFor(widthOf(format)));
    if (format != Format::BFloat)
      return bits;
    Value* bias = ir_.CreateAdd(ir_.CreateAnd(ir_.CreateLShr(bits, 16), 1), number(32, 0x7fff));
    return ir_.CreateSelect(ir_.CreateFCmpUNO(real, real), number(16, canonicalNaNBits(format)),
                            ir_.CreateLShr(ir_.CreateAdd(bits, bias), 16));
  }

  Forms rounded(Value* result, const FloatDetail& detail) {
    const Format format = detail.format;
    Value* bits = encoded(ir_.CreateFPCast(result, typeFor(format)), format);
    if (detail.mode.underflow != Underflow::Keep)
      suspectIfTiny(bits, format);
    return {bits, nullptr, decoded(bits, format), format, true};
  }

  Value* toIntegral(Value* real, Rounding direction) {
    constexpr llvm::Intrinsic::ID byDirection[] = {llvm::Intrinsic::roundeven, llvm::Intrinsic::ceil,
                                                   llvm::Intrinsic::floor, llvm::Intrinsic::trunc,
                                                   llvm::Intrinsic::round};
    return ir_.CreateUnaryIntrinsic(byDirection[size_t(direction)], real);
  }

  /// In f64 the product is exact.
  Value* scaled(Value* real, Value* exponent) {
    Value* bounded = ir_.CreateBinaryIntrinsic(
        llvm::Intrinsic::smax, ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, exponent, number(32, 400)),
        number(32, uint32_t(-400)));
    Value* factor = ir_.CreateShl(fitted(ir_.CreateAdd(bounded, number(32, 1023)), 64), 52);
    return ir_.CreateFMul(ir_.CreateFPExt(real, typeFor(Format::Double)), decoded(factor, Format::Double));
  }

  Forms leastOrGreatest(Term term, Format format) {
    const auto rank = [&](Term operand) {
      Value* bits = looseBitsOf(operand, format);
      Value* negative = ir_.CreateIsNotNull(ir_.CreateAnd(bits, signMask(format)));
      return ir_.CreateXor(bits, ir_.CreateSelect(negative, number(term.width(), lowMask(term.width())),
                                                  number(term.width(), signMask(format))));
    };
    Value* beats = term.is(Op::FMin) ? ir_.CreateICmpULT(rank(term[1]), rank(term[0]))
                                     : ir_.CreateICmpULT(rank(term[0]), rank(term[1]));
    Value* second =
        ir_.CreateOr(isNaN(term[0], format), ir_.CreateAnd(ir_.CreateNot(isNaN(term[1], format)), beats));
    Value* bits = ir_.CreateSelect(second, looseBitsOf(term[1], format), looseBitsOf(term[0], format));
    return {bits, nullptr, decoded(bits, format), format, true};
  }

  Forms saturated(Value* real, unsigned width, bool isSigned) {
    const double limit = std::ldexp(1, int(width) - int(isSigned));
    const auto bound = [&](double value) { return llvm::ConstantFP::get(real->getType(), value); };
    Value* within =
        isSigned ? ir_.CreateFPToSI(real, typeFor(width)) : ir_.CreateFPToUI(real, typeFor(width));
    const uint64_t greatest = lowMask(width - int(isSigned));
    within = ir_.CreateSelect(ir_.CreateFCmpOLE(real, bound(isSigned ? -limit : 0)),
                              number(width, greatest ^ lowMask(width)), within);
    within = ir_.CreateSelect(ir_.CreateFCmpOGE(real, bound(limit)), number(width, greatest), within);
    return fromBits(ir_.CreateSelect(ir_.CreateFCmpUNO(real, real), number(width, 0), within), width);
  }

  /// f64 is precise enough to floor a quotient of 32-bit numbers.
  Forms quotient(Term term) {
    const auto real = [&](unsigned index) {
      return ir_.CreateUIToFP(bitsOf(term[index]), typeFor(Format::Double));
    };
    return fromBits(ir_.CreateSelect(ir_.CreateIsNull(bitsOf(term[1])), number(32, UINT32_MAX),
                                     ir_.CreateFPToUI(ir_.CreateFDiv(real(0), real(1)), typeFor(32))),
                    term.width());
  }

  /// Nothing is flushed here. A value that might have been, up to the least normal one, is left to the
  /// caller.
  void suspectIfTiny(Value* bits, Format format) {
    const unsigned width = widthOf(format);
    Value* doubled = ir_.CreateShl(bits, width == 16 ? 17 : 1);
    Value* rank = ir_.CreateSub(doubled, number(width, 1));
    Value*& least = leastRanks_[format];
    least = least ? ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, least, rank) : rank;
  }

  Value* takeSuspects() {
    Value* suspects = number(32, 0);
    for (const auto& [format, least] : std::exchange(leastRanks_, {})) {
      Value* limit = number(widthOf(format), leastNormalBits(format) << (widthOf(format) == 16 ? 17 : 1));
      suspects = ir_.CreateOr(fromTest(ir_.CreateICmpULT(least, limit)).mask, suspects);
    }
    return suspects;
  }

  Forms floatForms(Term term) {
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    const Format format = detail.format;
    const auto real = [&](unsigned index) { return realOf(term[index], format); };
    switch (term.op()) {
    case Op::FAdd: return rounded(ir_.CreateFAdd(real(0), real(1)), detail);
    case Op::FMul: return rounded(ir_.CreateFMul(real(0), real(1)), detail);
    case Op::FDiv: return rounded(ir_.CreateFDiv(real(0), real(1)), detail);
    case Op::FSqrt: return rounded(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, real(0)), detail);
    case Op::Fma: return rounded(ir_.CreateFMA(real(0), real(1), real(2)), detail);
    case Op::FConvert: return rounded(realOf(term[0], detail.from), detail);
    case Op::FScale: return rounded(scaled(real(0), bitsOf(term[1])), detail);
    case Op::FRoundToIntegral: return rounded(toIntegral(real(0), detail.mode.rounding), {.format = format});
    case Op::FMin:
    case Op::FMax: return leastOrGreatest(term, format);
    case Op::FromSigned: return rounded(ir_.CreateSIToFP(signExtended(term[0]), typeFor(format)), detail);
    case Op::FromUnsigned: return rounded(ir_.CreateUIToFP(bitsOf(term[0]), typeFor(format)), detail);
    case Op::ToSigned:
    case Op::ToUnsigned: return saturated(real(0), term.width(), term.is(Op::ToSigned));
    case Op::FLess: return fromTest(ir_.CreateFCmpOLT(real(0), real(1)));
    case Op::FEqual: return fromTest(areEqual(term[0], term[1], format));
    case Op::IsNaN: return fromTest(isNaN(term[0], format));
    case Op::Flush: suspectIfTiny(looseBitsOf(term[0], format), format); return forms_[term[0]];
    default:
      return {ir_.CreateSelect(isNaN(term[0], format), asNaN(bitsOf(term[1]), format),
                               looseBitsOf(term[0], format)),
              nullptr, real(0), format};
    }
  }

  Value* asNaN(Value* payload, Format format) {
    Value* empty = ir_.CreateIsNull(ir_.CreateAnd(payload, leastNormalBits(format) - 1));
    return ir_.CreateOr(ir_.CreateOr(payload, infinityBits(format)),
                        ir_.CreateZExt(empty, payload->getType()));
  }

  Forms choice(Term term) {

    Value* holds = ir_.CreateIsNeg(forms_[term[0]].mask);
    if (term.width() == 1)
      return fromMask(ir_.CreateSelect(holds, forms_[term[1]].mask, forms_[term[2]].mask));
    return {ir_.CreateSelect(holds, bitsOf(term[1]), bitsOf(term[2]))};
  }

  Forms bitwise(Term term, llvm::Instruction::BinaryOps opcode) {
    const Forms a = forms_[term[0]], b = forms_[term[1]];
    if (term.width() == 1)
      return fromMask(ir_.CreateBinOp(opcode, a.mask, b.mask));
    const bool negates = a.real && isNegation(term);
    return {ir_.CreateBinOp(opcode, bitsOf(term[0]), bitsOf(term[1])), nullptr,
            negates ? ir_.CreateFNeg(a.real) : nullptr, a.format};
  }

  Forms shift(Term term) {
    const unsigned width = term.width();
    Value *a = bitsOf(term[0]), *amount = bitsOf(term[1]);
    Value* within = ir_.CreateICmpULT(amount, number(width, width));
    if (term.is(Op::AShr))
      return fromBits(
          ir_.CreateAShr(signExtended(term[0]), ir_.CreateSelect(within, amount, number(width, width - 1))),
          width);
    Value* shifted = term.is(Op::Shl) ? ir_.CreateShl(a, amount) : ir_.CreateLShr(a, amount);
    return fromBits(ir_.CreateSelect(within, shifted, number(width, 0)), width);
  }

  Forms counted(Term term) {
    const unsigned width = term.width();
    Value* a = bitsOf(term[0]);
    const unsigned spare = a->getType()->getScalarSizeInBits() - width;
    if (term.is(Op::Popcount))
      return fromBits(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, a), width);
    if (term.is(Op::Reverse))
      return fromBits(ir_.CreateLShr(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, a), spare), width);
    if (term.is(Op::LeadingZeros))
      return fromBits(ir_.CreateSub(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, a, ir_.getFalse()),
                                    number(width, spare)),
                      width);
    Value* stopped = ir_.CreateOr(a, ir_.CreateNot(number(width, lowMask(width))));
    return fromBits(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, stopped, ir_.getFalse()), width);
  }

  Forms formsOf(Term term) {
    if (hasTrait(term, OpTraits::Float))
      return floatForms(term);
    const unsigned width = term.width();
    const auto bits = [&](unsigned index) { return bitsOf(term[index]); };
    switch (term.op()) {
    case Op::Const: return fromBits(number(width, term.value().getZExtValue()), width);
    case Op::Var:
      return fromBits(term.perLane() ? indices_ : ir_.CreateVectorSplat(lanes, function_->getArg(0)), width);
    case Op::Not:
      return width == 1 ? fromMask(ir_.CreateNot(forms_[term[0]].mask))
                        : fromBits(ir_.CreateNot(bits(0)), width);
    case Op::And: return bitwise(term, llvm::Instruction::And);
    case Op::Or: return bitwise(term, llvm::Instruction::Or);
    case Op::Xor: return bitwise(term, llvm::Instruction::Xor);
    case Op::Add: return fromBits(ir_.CreateAdd(bits(0), bits(1)), width);
    case Op::Sub: return fromBits(ir_.CreateSub(bits(0), bits(1)), width);
    case Op::Mul: return fromBits(ir_.CreateMul(bits(0), bits(1)), width);
    case Op::UDiv: return quotient(term);
    case Op::Carry: {
      Value* room = fitted(ir_.CreateNot(bits(1)), term[1].width());
      return fromTest(ir_.CreateSelect(ir_.CreateIsNeg(forms_[term[2]].mask),
                                       ir_.CreateICmpUGE(bits(0), room), ir_.CreateICmpUGT(bits(0), room)));
    }
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift(term);
    case Op::Concat:
      return fromBits(
          ir_.CreateOr(ir_.CreateShl(fitted(bits(0), width), term[1].width()), fitted(bits(1), width)),
          width);
    case Op::Extract: return fromBits(ir_.CreateLShr(bits(0), term.detail()), width);
    case Op::SExt: return fromBits(ir_.CreateSExt(signExtended(term[0]), typeFor(width)), width);
    case Op::Ite: return choice(term);
    case Op::Eq: return fromTest(ir_.CreateICmpEQ(bits(0), bits(1)));
    case Op::Ult: return fromTest(ir_.CreateICmpULT(bits(0), bits(1)));
    case Op::Slt: return fromTest(ir_.CreateICmpSLT(signExtended(term[0]), signExtended(term[1])));
    default: return counted(term);
    }
  }

  llvm::IRBuilder<> ir_;

  llvm::Function* function_;
  llvm::PHINode* indices_ = nullptr;
  TermMap<Forms> forms_;
  TermMap<char> visited_;
  std::set<std::pair<unsigned, Format>> decidingNaNs_;
  std::map<Format, Value*> leastRanks_;
};

} // namespace

bool Sieve::takes(Term condition) {
  const std::vector<Term> terms = postOrder(condition);
  return terms.size() <= mostTerms && std::ranges::all_of(terms, hasVectorForm);
}

std::unique_ptr<Sieve> Sieve::compile(Term condition) {
  if (llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter())
    return nullptr;
  // The options of the compiler under test are global, and would apply to this code generator too.
  resetLlvmOptions();
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("sieve", *context);
  LoopWriter(*module).write(condition);
  std::unique_ptr<Sieve> sieve(new Sieve);
  if (llvm::errorToBool(llvm::orc::LLJITBuilder().create().moveInto(sieve->code_)) ||
      llvm::errorToBool(sieve->code_->addIRModule({std::move(module), std::move(context)})))
    return nullptr;
  const std::optional<llvm::orc::ExecutorAddr> address =
      llvm::expectedToOptional(sieve->code_->lookup("loop"));
  if (!address)
    return nullptr;
  sieve->loop_ = address->toPtr<uint32_t (*)(uint32_t)>();
  return sieve;
}

Sieve::~Sieve() = default;

} // namespace wavecheck
