#include "fuzzers/mutator/generator.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

/// A target intrinsic, with a letter for its result and then one for each argument:
///   i, l, s  i32, i64, i16        f, d, h  float, double, half      H, S  <2 x half>, <2 x i16>
///   n        an i32 with few significant bits      p  an i32 bit position or count
///   b        an i1 result         c  a constant i1
struct TargetIntrinsic {
  StringLiteral name;
  StringLiteral signature;
  TargetFeature feature; ///< What the processor needs.
  unsigned weight = 2;
};

constexpr TargetIntrinsic intrinsics[] = {
    {"ubfe", "inpp", {}, 8},
    {"sbfe", "inpp", {}, 8},
    {"mul.u24", "inn", {}, 3},
    {"mul.i24", "inn", {}, 3},
    {"mulhi.u24", "inn"},
    {"mulhi.i24", "inn"},
    {"perm", "iiii", "gfx8-insts", 4},
    {"alignbyte", "iiip"},
    {"lerp", "iiii", {}, 1},
    {"sad.u8", "iiii", {}, 1},
    {"sad.hi.u8", "iiii", {}, 1},
    {"sad.u16", "iiii", {}, 1},
    {"msad.u8", "iiii", {}, 1},
    {"sffbh", "in"},
    {"cvt.pk.u8.f32", "ifpi", {}, 1},
    {"cvt.pk.i16", "Snn"},
    {"cvt.pk.u16", "Snn"},
    {"cvt.pknorm.i16", "Sff", {}, 1},
    {"cvt.pknorm.u16", "Sff", {}, 1},
    {"cvt.pkrtz", "Hff", {}, 3},
    {"sdot2", "iSSic", "dot2-insts"},
    {"udot2", "iSSic", "dot2-insts"},
    {"sdot4", "iiiic", "dot1-insts"},
    {"udot4", "iiiic", "dot7-insts"},
    {"sdot8", "iiiic", "dot1-insts", 1},
    {"udot8", "iiiic", "dot7-insts", 1},
    {"fmed3", "ffff", {}, 6},
    {"fmed3", "hhhh", "gfx9-insts", 4},
    {"fmul.legacy", "fff"},
    {"fma.legacy", "ffff", "gfx10-3-insts"},
    {"fract", "ff"},
    {"fract", "hh", "16-bit-insts"},
    {"frexp.mant", "ff"},
    {"frexp.mant", "dd", "ci-insts"},
    {"frexp.exp", "if"},
    {"frexp.exp", "sh", "16-bit-insts"},
    {"class", "bfi", {}, 4},
    {"class", "bhi", "16-bit-insts"},
    {"class", "bdi"},
    {"cubeid", "ffff", {}, 1},
    {"cubema", "ffff", {}, 1},
    {"cubesc", "ffff", {}, 1},
    {"cubetc", "ffff", {}, 1},
    {"mbcnt.lo", "iii"},
    {"mbcnt.hi", "iii"},
};

std::string fullName(const TargetIntrinsic& intrinsic) { return ("llvm.amdgcn." + intrinsic.name).str(); }

Type* typeOf(char letter, LLVMContext& context) {
  switch (letter) {
  case 'l': return Type::getInt64Ty(context);
  case 's': return Type::getInt16Ty(context);
  case 'f': return Type::getFloatTy(context);
  case 'd': return Type::getDoubleTy(context);
  case 'h': return Type::getHalfTy(context);
  case 'H': return FixedVectorType::get(Type::getHalfTy(context), 2);
  case 'S': return FixedVectorType::get(Type::getInt16Ty(context), 2);
  case 'b':
  case 'c': return Type::getInt1Ty(context);
  default: return Type::getInt32Ty(context);
  }
}

bool isAvailable(const TargetIntrinsic& intrinsic, const Target& target) {
  return !intrinsic.feature || target.has(intrinsic.feature);
}

Value* argument(Generator& g, char letter) {
  Type* type = typeOf(letter, g.context());
  if (letter == 'c')
    return g.constant(type);
  if (letter == 'p' && g.dice.percent(80))
    return integer(type, g.dice.coin() ? boundaryBelow(34, g.dice) : g.dice.pick({0U, g.dice.below(32)}));
  if (letter == 'n' && g.dice.coin())
    return g.narrow(type, boundaryBelow(32, g.dice), g.dice.coin());
  Value* value = g.operand(type);
  return type->isFPOrFPVectorTy() && !isa<Constant>(value) && g.dice.percent(20) ? g.ir.CreateFNeg(value)
                                                                                 : value;
}

Value* targetIntrinsic(Generator& g, Type* type) {
  const TargetIntrinsic* chosen = g.dice.weighted(intrinsics, [&](const TargetIntrinsic& each) {
    const bool fits = typeOf(each.signature.front(), g.context()) == type;
    return isAvailable(each, g.target) ? each.weight * (fits ? 30 : 1) : 0;
  });
  SmallVector<Value*> arguments;
  for (const char letter : chosen->signature.drop_front())
    arguments.push_back(argument(g, letter));
  return g.convert(g.call(Intrinsic::lookupIntrinsicID(fullName(*chosen)),
                          typeOf(chosen->signature.front(), g.context()), arguments),
                   type);
}

/// Values that pass between lanes, after which the rest of the expression is uniform.
Value* acrossLanes(Generator& g, Type* type) {
  if (g.dice.coin())
    return g.convert(g.call(Intrinsic::lookupIntrinsicID("llvm.amdgcn.ballot"),
                            g.ir.getIntNTy(g.target.waveSize), {g.condition(type)}),
                     type);
  return g.call(Intrinsic::lookupIntrinsicID("llvm.amdgcn.readfirstlane"), {g.variable(type)});
}

bool isWordOrLess(const Type* type) { return widthOf(type) * elementsOf(type) <= 32; }
bool isWord(const Type* type) { return type->isIntegerTy(32); }

constexpr Idiom idioms[] = {
    {5, isWordOrLess, targetIntrinsic}, {7, isWord, targetIntrinsic}, {1, isWord, acrossLanes}};

} // namespace

std::span<const Idiom> intrinsicIdioms() { return idioms; }

bool hasIntrinsicsFor(const Function& function, const Target& target) {
  for (const Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->getCalledFunction() || !call->getCalledFunction()->isTargetIntrinsic())
      continue;
    StringRef name = Intrinsic::getBaseName(call->getIntrinsicID());
    name.consume_front("llvm.amdgcn.");
    if (name == "ballot" && widthOf(call->getType()) != target.waveSize)
      return false;
    const auto isNamed = [&](const TargetIntrinsic& each) { return each.name == name; };
    const auto allows = [&](const TargetIntrinsic& each) {
      return isNamed(each) && isAvailable(each, target) &&
             typeOf(each.signature[1], function.getContext()) == call->getArgOperand(0)->getType();
    };
    if (any_of(intrinsics, isNamed) && none_of(intrinsics, allows))
      return false;
  }
  return true;
}

} // namespace wavecheck::mutator
