#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"
#include "semantics/isa/integer_rules.h"

namespace wavecheck {
namespace {

using enum OperandType;
using Relation = Term (*)(Term, TermOrNumber);

struct IntegerTest {
  const char* name;
  Relation whenSigned;
  Relation whenUnsigned;
};

Term never(Term a, TermOrNumber) { return a.graph().boolean(false); }
Term always(Term a, TermOrNumber) { return a.graph().boolean(true); }

constexpr IntegerTest integerTests[] = {{"eq", eq, eq},      {"ne", ne, ne},       {"lt", slt, ult},
                                        {"le", sle, ule},    {"gt", sgt, ugt},     {"ge", sge, uge},
                                        {"f", never, never}, {"t", always, always}};

/// By the predicate number of `fcompare`.
constexpr const char* floatTests[] = {"f", "eq",  "gt",  "ge",  "lt",  "le",  "lg",  "o",
                                      "u", "nlg", "nle", "nlt", "nge", "ngt", "neq", "tru"};

Formula floatTest(unsigned predicate) {
  return {2, [predicate](Alu& alu, llvm::ArrayRef<Term> s) {
            Format format = formatOf(alu.operation().sources[0]).value();
            return fcompare(predicate, input(alu, {s[0], format}), input(alu, {s[1], format}));
          }};
}

void addVectorIntegerTests(const OperationAdder& valu, const std::string& prefix, AluTrait traits) {
  for (const IntegerTest& test : integerTests) {
    bool trivial = test.whenSigned == never || test.whenSigned == always;
    for (OperandType type : {B16, B32, B64}) {
      Generation last = !trivial ? gfx12 : type == B16 ? gfx9 : gfx11;
      auto name = [&](const char* sign) { return prefix + test.name + sign + std::to_string(widthOf(type)); };
      valu(name("_i"), {Mask, type == B64 ? I64 : type}, test.whenSigned, traits).only(firstWith(type), last);
      valu(name("_u"), {Mask, type}, test.whenUnsigned, traits).only(firstWith(type), last);
    }
  }
}

void addVectorFloatTests(const OperationAdder& valu, const std::string& prefix, AluTrait traits) {
  for (OperandType type : {F16, F32, F64}) {
    for (auto [predicate, name] : llvm::enumerate(floatTests)) {
      Definition& test =
          valu(prefix + name + "_" + suffixOf(type), {Mask, type}, floatTest(predicate), traits);
      test.since(firstWith(type));
      if (predicate == 15)
        test.renamed(gfx11, prefix + "t_" + suffixOf(type));
      if (predicate == 0 || predicate == 15)
        test.until(gfx11);
    }
    valu(
        prefix + "class_" + suffixOf(type), {Mask, type, type == F16 ? B16 : B32},
        [](Float a, Term classes) { return isInClass(a, trunc(classes, 10)); }, traits)
        .since(firstWith(type));
  }
}

Formula againstImmediate(Relation relation, Term (*extend)(Term, unsigned)) {
  return {2, [=](Alu&, llvm::ArrayRef<Term> s) { return relation(s[0], extend(s[1], 32)); }};
}

void addScalarTests(const OperationAdder& salu) {
  for (const IntegerTest& test : llvm::ArrayRef(integerTests).drop_back(2)) {
    std::string name = test.name == std::string_view("ne") ? "lg" : test.name;
    salu("s_cmp_" + name + "_i32", {Mask, B32}, test.whenSigned);
    salu("s_cmp_" + name + "_u32", {Mask, B32}, test.whenUnsigned);
    salu("s_cmpk_" + name + "_i32", {Mask, B32, B16}, againstImmediate(test.whenSigned, sext)).until(gfx11);
    salu("s_cmpk_" + name + "_u32", {Mask, B32, B16}, againstImmediate(test.whenUnsigned, zext)).until(gfx11);
  }
  salu("s_cmp_eq_u64", {Mask, B64}, eq).since(gfx8);
  salu("s_cmp_lg_u64", {Mask, B64}, ne).since(gfx8);
  for (OperandType type : {B32, B64}) {
    std::string b = "_b" + std::to_string(widthOf(type));
    salu("s_bitcmp0" + b, {Mask, type, B32},
         [](Term a, Term index) { return ~bit(shiftRight(a, index), 0); });
    salu("s_bitcmp1" + b, {Mask, type, B32}, [](Term a, Term index) { return bit(shiftRight(a, index), 0); });
  }
  for (OperandType type : {F16, F32})
    for (unsigned predicate = 1; predicate < 15; ++predicate)
      salu(std::string("s_cmp_") + floatTests[predicate] + "_" + suffixOf(type), {Mask, type},
           floatTest(predicate))
          .needs("salu-float");
}

} // namespace

void addComparisons(InstructionTable& table) {
  table.beginFamily("Scalar comparisons");
  addScalarTests({table, AluUnit::Scalar});
  table.beginFamily("Vector comparisons");
  OperationAdder valu(table, AluUnit::Vector);
  for (auto [prefix, traits] : {std::pair("v_cmp_", Plain), std::pair("v_cmpx_", WritesExec)}) {
    addVectorIntegerTests(valu, prefix, traits);
    addVectorFloatTests(valu, prefix, traits);
  }
}

} // namespace wavecheck
