// Matrix products, and conversions of small floats. Most take their operands' types from LLVM.

#include "fuzzers/programs/writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck::programs {
namespace {

std::string textOf(const llvm::Type* type) {
  std::string text;
  llvm::raw_string_ostream(text) << *type;
  return text;
}

/// Calls one of the intrinsics that `names` can give, once or twice. The second call takes the first one's
/// result for its last operand of that type, as a sum does. Operands that must be constant are 0 or 1.
void callOneOf(Writer& w, llvm::StringRef names) {
  llvm::LLVMContext context;
  const std::string name = "llvm.amdgcn." + w.fill(names);
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(name);
  if (id == llvm::Intrinsic::not_intrinsic)
    throw std::logic_error("a construct names the unknown intrinsic " + name);
  llvm::FunctionType* type = llvm::Intrinsic::getType(context, id);
  const llvm::AttributeList attributes = llvm::Intrinsic::getAttributes(context, id, type);
  const bool isProduct = llvm::StringRef(name).contains("mfma");
  const std::string resultType = textOf(type->getReturnType());
  std::string result;
  for (unsigned calls = isProduct ? w.dice().between(1, 2) : 1; calls > 0; --calls) {
    std::vector<std::string> operands(type->getNumParams());
    for (unsigned index = type->getNumParams(); index-- > 0;) {
      w.let('T', textOf(type->getParamType(index)));
      if (attributes.hasParamAttr(index, llvm::Attribute::ImmArg))
        operands[index] = w.fill(isProduct ? "$T 0" : "$T {0|1}");
      else if (!result.empty() && type->getParamType(index) == type->getReturnType())
        operands[index] = w.fill("$T ") + std::exchange(result, "");
      else
        operands[index] = w.fill("$T $any($T)");
    }
    result =
        w.compute(llvm::Twine("call ") + resultType + " @" + name + "(" + llvm::join(operands, ", ") + ")");
    if (isProduct && w.dice().percent(40))
      w.writeInline();
  }
  w.keep(resultType, result);
}

// clang-format off
constexpr Construct constructs[] = {
    {"mfma", 40, {WholeGroup, "mai-insts"}, "", [](Writer& w) {
      callOneOf(w, "mfma.f32.{4x4x1f32|4x4x4f16|16x16x4f32|16x16x16f16|16x16x1f32|32x32x2f32|32x32x8f16}"); }},
    {"mfma-double", 12, {WholeGroup, "gfx90a-insts"}, "", [](Writer& w) {
      callOneOf(w, "mfma.f64.{4x4x4f64|16x16x4f64}"); }},
    {"mfma-bytes", 16, {WholeGroup, "gfx940-insts"}, "", [](Writer& w) {
      callOneOf(w, "mfma.{i32.{4x4x4i8|16x16x32.i8|32x32x16.i8}|f32.16x16x32.{fp8|bf8}.{fp8|bf8}}"); }},
    {"mfma-sparse", 10, {WholeGroup, "gfx940-insts"}, "", [](Writer& w) {
      callOneOf(w, "smfmac.{f32.16x16x32.f16|f32.32x32x16.f16|i32.16x16x64.i8}"); }},
    {"mfma-long", 14, {WholeGroup, "gfx950-insts"}, "", [](Writer& w) {
      callOneOf(w, "mfma.{f32.16x16x32.f16|f32.32x32x16.f16|i32.16x16x64.i8}"); }},
    {"wmma-gfx11", 50, {WholeGroup, "gfx11"}, R"(
      $A = <16 x half>; $T = $share(float); $C = call $T @llvm.amdgcn.wmma.f32.16x16x16.f16
      %a = $C($A $variable($A), $A $variable($A), $T $any($T)); {$inline()|}
      %b = $C($A $variable($A), $A $variable($A), $T %a); $keep($T, {%a|%b}))"},
    {"wmma-gfx12", 50, {WholeGroup, "gfx12", "gfx1250-insts"}, R"(
      $A = $share(half); $T = $share(float); $C = call $T @llvm.amdgcn.wmma.f32.16x16x16.f16
      %a = $C($A $variable($A), $A $variable($A), $T $any($T)); {$inline()|}
      %b = $C($A $variable($A), $A $variable($A), $T %a); $keep($T, {%a|%b}))"},
    {"fp8", 14, {.feature = "gfx940-insts"}, "", [](Writer& w) {
      callOneOf(w, "cvt.{{f32|pk.f32}.{fp8|bf8}|{pk|sr}.{fp8|bf8}.f32}"); }},
    {"fp8-gfx12", 9, {.feature = "gfx12"}, "", [](Writer& w) {
      callOneOf(w, "cvt.{{f32|pk.f32}.{fp8|bf8}|{pk|sr}.{fp8|bf8}.f32}"); }},
    {"fp8-dot", 5, {Anywhere, "gfx12", "gfx1250-insts"}, "", [](Writer& w) {
      callOneOf(w, "dot4.f32.{fp8|bf8}.{fp8|bf8}"); }},
    {"scaled-widening", 12, {.feature = "gfx950-insts"}, "", [](Writer& w) {
      callOneOf(w, "cvt.scalef32.{{f16|f32}.{fp8|bf8}|pk.{f16|f32}.{fp8|bf8|fp4}}"); }},
    {"scaled-narrowing", 10, {.feature = "gfx950-insts"}, "", [](Writer& w) {
      callOneOf(w, "cvt.scalef32.pk.{fp8|bf8|fp4}.{f16|f32}"); }},
    {"scaled-stochastic", 5, {.feature = "gfx950-insts"}, "", [](Writer& w) {
      callOneOf(w, "cvt.scalef32.sr.{fp8|bf8|pk.fp4}.{f16|f32}"); }},
    {"six-bit-floats", 2, {.feature = "gfx950-insts"}, "", [](Writer& w) {
      callOneOf(w, "cvt.scalef32.{pk32.f16.{fp6|bf6}|pk32.{fp6|bf6}.f16|2xpk16.{fp6|bf6}.f32}"); }},
    {"dot", 6, {.feature = "dot7-insts"}, "", [](Writer& w) { callOneOf(w, "udot{4|8}"); }},
};
// clang-format on

} // namespace

Family matrixConstructs() { return constructs; }

} // namespace wavecheck::programs
