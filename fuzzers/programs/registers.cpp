// Statements that leave too few registers, so that values are split, moved and spilled.

#include "fuzzers/programs/writer.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::programs {
namespace {

/// A chain of values that is computed before a block and used backwards after it.
void chain(Writer& w, unsigned words) {
  w.keepsToBudgets = true;
  w.write("$T = {i32|i32|i64}; $U = $variable($T)");
  const std::string type = w.fill("$T");
  std::vector<std::string> values{w.variable(type)};
  while (values.size() * Shape(type).bits() < size_t{32} * words) {
    w.let('V', values.back());
    values.push_back(w.compute(w.fill(values.size() % 2 ? "add $T $V, $U" : "xor $T $V, {1..64}")));
  }
  w.keep(type, values.back());
  w.writeInline();
  std::string sum = w.variable(type);
  for (const auto& [index, value] : llvm::enumerate(llvm::reverse(values)))
    sum = w.compute(llvm::Twine(index % 2 ? "sub " : "xor ") + type + " " + value + ", " + sum);
  w.keep(type, sum);
}

void vectorChain(Writer& w) {
  w.isUniform() = false;
  chain(w, std::max(w.vgprBudget, w.isEntry() ? 0 : 32U) - 6 + w.dice().below(10));
}

void scalarChain(Writer& w) {
  w.isUniform() = true;
  chain(w, std::min(w.sgprBudget, 48U) - 16 + w.dice().below(16));
}

/// Wide loads, of which some words are used before a block and others after it.
void tuples(Writer& w) {
  w.keepsToBudgets = true;
  w.write("%at = shl i32 $below(4), 6; $B = $offset($input(), %at); $N = {4|8|8|16}; $T = <$N x i32>");
  std::vector<std::string> loaded(w.dice().between(2, 4));
  for (const auto& [index, value] : llvm::enumerate(loaded))
    value = w.compute(w.fill("load $T, $offset($B, " + std::to_string(64 * index) + "), align 16"));
  const auto use = [&](const char* text) {
    for (const std::string& value : loaded) {
      w.let('V', value);
      w.keep("i32", w.compute(w.fill(text)));
    }
  };
  use("extractelement $T $V, i32 {0..3}");
  w.writeInline();
  use("{call i32 @llvm.vector.reduce.xor($T $V)|call i32 @llvm.vector.reduce.add($T $V)|"
      "extractelement $T $V, i32 {0..3}}");
}

/// Assembly with no text, which claims the registers from `first` to just below `end`.
void clobber(Writer& w, char file, unsigned first, unsigned end) {
  w.keepsToBudgets = true;
  std::vector<std::string> names;
  for (unsigned index = first; index < end; ++index)
    if (file != 's' || index < 32 || index > 34) // The pointers to the stack and the frame.
      names.push_back((llvm::Twine("~{") + llvm::Twine(file) + llvm::Twine(index) + "}").str());
  w.write(R"(call void asm sideeffect "", ")" + llvm::join(names, ",") + "\"()");
}

void clobberVgprs(Writer& w) {
  const unsigned budget = w.isEntry() ? w.vgprBudget : std::max(w.vgprBudget, 32U);
  clobber(w, 'v', w.dice().pick({0, 0, 2}), budget - w.dice().pick({0, 0, 1, 3}));
}

void clobberSgprs(Writer& w) {
  const unsigned budget = w.isEntry() ? w.sgprBudget : std::max(w.sgprBudget, 48U);
  clobber(w, 's', w.dice().pick({4, 4, 8}), w.dice().coin() ? budget - 8 : std::min(30U, budget - 8));
}

// clang-format off
constexpr Construct constructs[] = {
    {"vgpr-pressure", 8, {}, "", vectorChain},
    {"sgpr-pressure", 8, {}, "", scalarChain},
    {"tuple-pressure", 7, {}, "", tuples},
    {"clobber-vgprs", 12, {}, "", clobberVgprs},
    {"clobber-sgprs", 12, {}, "", clobberSgprs},
    {"clobber-agprs", 6, {.feature = "mai-insts"}, "", [](Writer& w) { clobber(w, 'a', 0, w.vgprBudget); }},
    {"clobber-flags", 2, {}, R"(call void asm sideeffect "", "~{{vcc|scc}}"())"},
    {"in-agprs", 8, {.feature = "mai-insts"}, R"(
      $T = {i32|i64|<4 x i32>}; %held = call $T asm sideeffect "", "=a,0"($T $variable($T))
      $inline(); %r = call $T asm sideeffect "", "=a,0"($T %held); $keep($T, %r))"},
    {"held", 6, {}, R"(
      $T = {i32|i64|<3 x i32>|<8 x i32>}; %held = call $T asm sideeffect "", "=v,0"($T $variable($T))
      $inline(); $keep($T, %held))"},
};
// clang-format on

} // namespace

Family registerConstructs() { return constructs; }

} // namespace wavecheck::programs
