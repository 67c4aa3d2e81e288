#include "codegen/target/release_marks.h"
#include "semantics/ir/frame.h"
#include "semantics/ir/function_rules.h"
#include "support/errors.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

namespace wavecheck::ir {
namespace {

constexpr size_t mostElements = 4096;
constexpr unsigned widestInteger = 4096;

ScalarType scalarType(const llvm::Type& type, const llvm::DataLayout& layout) {
  switch (type.getTypeID()) {
  case llvm::Type::HalfTyID: return {16, Format::Half};
  case llvm::Type::BFloatTyID: return {16, Format::BFloat};
  case llvm::Type::FloatTyID: return {32, Format::Single};
  case llvm::Type::DoubleTyID: return {64, Format::Double};
  case llvm::Type::FP128TyID: return {128};
  case llvm::Type::PointerTyID:
    return {layout.getPointerSizeInBits(type.getPointerAddressSpace()), {}, type.getPointerAddressSpace()};
  case llvm::Type::IntegerTyID:
    if (type.getIntegerBitWidth() > widestInteger)
      throw Unsupported("integer of more than " + std::to_string(widestInteger) + " bits");
    return {type.getIntegerBitWidth()};
  default: break;
  }
  std::string name = "type ";
  llvm::raw_string_ostream(name) << type;
  throw Unsupported(name);
}

/// The number of members of a vector or an aggregate.
std::optional<uint64_t> memberCount(const llvm::Type& type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return vector->getNumElements();
  if (type.isArrayTy())
    return type.getArrayNumElements();
  return type.isStructTy() ? std::optional<uint64_t>(type.getStructNumElements()) : std::nullopt;
}

void appendTypes(const llvm::Type& type, const llvm::DataLayout& layout, std::vector<ScalarType>& types) {
  const std::optional<uint64_t> count = memberCount(type);
  if (types.size() + count.value_or(1) > mostElements)
    throw Unsupported("value of more than " + std::to_string(mostElements) + " elements");
  if (!count)
    types.push_back(scalarType(type, layout));
  for (uint64_t index = 0; index < count.value_or(0); ++index)
    appendTypes(*type.getContainedType(type.isStructTy() ? index : 0), layout, types);
}

Term flushes(llvm::DenormalMode::DenormalModeKind kind, const Launch& launch, unsigned keepBit) {
  if (kind == llvm::DenormalMode::Dynamic)
    return ~bit(launch.floatMode, keepBit);
  return launch.graph->boolean(kind == llvm::DenormalMode::PreserveSign);
}

} // namespace

std::vector<ScalarType> flatten(const llvm::Type& type, const llvm::DataLayout& layout) {
  std::vector<ScalarType> types;
  if (!type.isVoidTy() && !type.isTokenTy())
    appendTypes(type, layout, types);
  return types;
}

FunctionRules rulesOf(const llvm::Function& function, const Target& target, const Launch& launch) {
  FunctionRules rules;
  const auto flushing = [&](const llvm::fltSemantics& format, unsigned firstBit) {
    const llvm::DenormalMode mode = function.getDenormalMode(format);
    if (!mode.isValid() || mode.Input == llvm::DenormalMode::PositiveZero ||
        mode.Output == llvm::DenormalMode::PositiveZero)
      rules.floatObstacle = "denormal mode " + mode.str();
    return Flushing{flushes(mode.Input, launch, firstBit), flushes(mode.Output, launch, firstBit + 1)};
  };
  rules.single = flushing(llvm::APFloat::IEEEsingle(), 4);
  rules.others = flushing(llvm::APFloat::IEEEdouble(), 6);

  const auto has = [&](const char* name) {
    return function.getFnAttribute(name).getValueAsString() == "true";
  };
  const bool unsafe = has("unsafe-fp-math");
  rules.floatFlags = {.noNaNs = has("no-nans-fp-math"),
                      .noInfinities = has("no-infs-fp-math"),
                      .noSignedZeros = unsafe || has("no-signed-zeros-fp-math"),
                      .contract = unsafe || target.fuseAnywhere,
                      .reassociate = unsafe,
                      .reciprocal = unsafe,
                      .approximate = unsafe || has("approx-func-fp-math")};
  rules.highAddressBits = function.getFnAttributeAsParsedInteger("amdgpu-32bit-address-high-bits");
  rules.gdsBytes = function.getFnAttributeAsParsedInteger("amdgpu-gds-size");
  rules.nullIsValid = function.nullPointerIsDefined();
  return rules;
}

Flags withImpliedFlags(Flags flags, const FunctionRules& rules) {
  for (const auto flag : {&Flags::noNaNs, &Flags::noInfinities, &Flags::noSignedZeros, &Flags::contract,
                          &Flags::reassociate, &Flags::reciprocal, &Flags::approximate})
    flags.*flag |= rules.floatFlags.*flag;
  return flags;
}

Flags flagsOf(const llvm::Operator& user, const FunctionRules& rules) {
  Flags flags;
  if (const auto* math = llvm::dyn_cast<llvm::FPMathOperator>(&user))
    return withImpliedFlags({.noNaNs = math->hasNoNaNs(),
                             .noInfinities = math->hasNoInfs(),
                             .noSignedZeros = math->hasNoSignedZeros(),
                             .contract = math->hasAllowContract(),
                             .reassociate = math->hasAllowReassoc(),
                             .reciprocal = math->hasAllowReciprocal(),
                             .approximate = math->hasApproxFunc(),
                             .ulps = math->getFPAccuracy()},
                            rules);
  if (const auto* wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&user))
    return {.noUnsignedWrap = wrapping->hasNoUnsignedWrap(), .noSignedWrap = wrapping->hasNoSignedWrap()};
  if (const auto* narrowing = llvm::dyn_cast<llvm::TruncInst>(&user))
    return {.noUnsignedWrap = narrowing->hasNoUnsignedWrap(), .noSignedWrap = narrowing->hasNoSignedWrap()};
  if (const auto* gep = llvm::dyn_cast<llvm::GEPOperator>(&user))
    return {gep->hasNoUnsignedWrap(), gep->hasNoUnsignedSignedWrap(), gep->isInBounds()};
  if (const auto* exact = llvm::dyn_cast<llvm::PossiblyExactOperator>(&user))
    flags.exact = exact->isExact();
  if (const auto* disjoint = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&user))
    flags.disjoint = disjoint->isDisjoint();
  if (const auto* extension = llvm::dyn_cast<llvm::PossiblyNonNegInst>(&user))
    flags.nonNegative = extension->hasNonNeg();
  if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(user)) {
    flags.noSignedZeros =
        rules.floatFlags.noSignedZeros || llvm::cast<llvm::Instruction>(user).hasMetadata(nszMetadata);
    flags.noInfinities = llvm::cast<llvm::Instruction>(user).hasMetadata(ninfMetadata);
  }
  if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&user))
    flags.sameSign = comparison->hasSameSign();
  return flags;
}

Term Globals::addressOf(const llvm::GlobalValue& global) {
  if (!addresses_.contains(&global))
    addresses_[&global] = place(global);
  return addresses_[&global];
}

Term Globals::place(const llvm::GlobalValue& global) {
  const llvm::DataLayout& layout = root_.getDataLayout();
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  const auto symbol = context_.launch.symbols.find(std::string_view(global.getName()));
  const bool isPlaced = symbol != context_.launch.symbols.end();
  if (!variable || global.getAddressSpace() != address_space::local) {
    if (!isPlaced || global.getAddressSpace() == address_space::region)
      throw Unsupported("global in address space " + std::to_string(global.getAddressSpace()));
    return zext(symbol->second, layout.getPointerSizeInBits(global.getAddressSpace()));
  }
  const bool isCalled = llvm::isCallableCC(root_.getCallingConv());
  if (isCalled && !isPlaced)
    throw Unsupported("LDS variable outside a kernel");
  if (variable->hasInitializer() && !llvm::isa<llvm::UndefValue>(variable->getInitializer()))
    throw Unsupported("LDS variable with an initialiser");
  const uint64_t bytes = layout.getTypeAllocSize(variable->getValueType());
  if (isCalled)
    context_.effects.assume("lds-as-placed");
  if (isPlaced && (isCalled || bytes == 0))
    return trunc(symbol->second, 32);
  const llvm::Align alignment =
      layout.getValueOrABITypeAlignment(variable->getAlign(), variable->getValueType());
  if (bytes != 0) {
    context_.effects.atVariable(*variable);
    return context_.effects.allocate(Space::Local, bytes, alignment.value());
  }
  // Dynamic LDS starts where the kernel's own ends, which only a kernel descriptor tells.
  if (context_.target.os != OperatingSystem::Hsa)
    throw Unsupported("dynamic LDS outside amdhsa");
  return context_.graph.constant(32, llvm::alignTo(context_.launch.staticLdsBytes, alignment));
}

Elements Frame::constant(const llvm::Constant& value) {
  if (llvm::isa<llvm::ConstantExpr>(value))
    return evaluate(llvm::cast<llvm::Operator>(value));
  if (const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(&value))
    return constant(*alias->getAliasee());
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&value))
    return {context_.defined(globals_.addressOf(*global))};
  const std::vector<ScalarType> types = flatten(*value.getType(), layout_);
  Elements elements;
  if (types.empty())
    return elements;
  if (const std::optional<uint64_t> count = memberCount(*value.getType())) {
    for (unsigned index = 0; index < *count; ++index)
      llvm::append_range(elements, constant(*value.getAggregateElement(index)));
    return elements;
  }
  if (llvm::isa<llvm::UndefValue>(value))
    return {llvm::isa<llvm::PoisonValue>(value) ? context_.poison(types[0].width)
                                                : context_.undef(types[0].width)};
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value))
    return {context_.defined(context_.graph.constant(integer->getValue()))};
  if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&value))
    return {context_.defined(context_.graph.constant(number->getValueAPF().bitcastToAPInt()))};
  if (!value.isNullValue())
    throw Unsupported("constant that names code");
  return {context_.defined(context_.graph.constant(types[0].width, 0))};
}

Elements Frame::valueOf(const llvm::Value& value) {
  if (const auto* fixed = llvm::dyn_cast<llvm::Constant>(&value))
    return constant(*fixed);
  const auto slot = slots_.find(&value);
  const bool carried = slot != slots_.end() && llvm::cast<llvm::Instruction>(value).getParent() != block_;
  Elements elements = carried ? fromSlots(slot->second, *value.getType()) : values_.at(&value);
  for (Element& element : elements) {
    if (!value.hasOneUse())
      element.bits = context_.undefs.anotherUse(element.bits);
    // Only the lanes that were active computed it.
    if (context_.wholeWave && !wholeWave_.contains(&value) && element.bits.perLane())
      element.poison = element.poison | ~context_.guard;
  }
  return elements;
}

Operand Frame::operandOf(const llvm::Value& value) {
  const llvm::Type& type = *value.getType()->getScalarType();
  return {valueOf(value),
          type.isAggregateType() || type.isTokenTy() ? ScalarType{} : scalarType(type, layout_)};
}

PointerFacts Frame::factsOf(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, 32);
  PointerFacts facts;
  if (objects.size() != 1 || !pointer.getType()->isPointerTy())
    return facts;
  const llvm::Value& object = *objects[0];
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&object); argument && !caller_) {
    facts.argument = int(argument->getArgNo());
    facts.noAlias = argument->hasNoAliasAttr();
  }
  const std::optional<uint64_t> bytes = sizeOfObject(object, layout_);
  if (bytes && (llvm::isa<llvm::Constant>(object) || values_.contains(&object))) {
    const Term start =
        llvm::isa<llvm::Constant>(object) ? valueOf(object)[0].bits : values_.at(&object)[0].bits;
    facts.objectStart = castAddress(context_, start, object.getType()->getPointerAddressSpace(),
                                    pointer.getType()->getPointerAddressSpace());
    facts.objectBytes = *bytes;
  }
  return facts;
}

Place Frame::placeAt(const llvm::Value& pointer, uint64_t alignment) {
  Place place = placeOf(operandOf(pointer));
  place.facts = factsOf(pointer);
  place.facts.alignment = unsigned(std::min<uint64_t>(alignment, 1U << 30));
  llvm::APInt offset(layout_.getIndexTypeSizeInBits(pointer.getType()), 0);
  const llvm::KnownBits base = llvm::computeKnownBits(
      pointer.stripAndAccumulateConstantOffsets(layout_, offset, /*AllowNonInbounds=*/true), layout_);
  place.facts.baseAlignment = 1U << std::min(base.countMinTrailingZeros(), 30U);
  return place;
}

} // namespace wavecheck::ir
