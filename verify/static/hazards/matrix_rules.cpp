// The matrix and dot instructions of gfx908 to gfx950. In the guides' words, a DGEMM is an MFMA on f64, an
// SGEMM is one on f32 from CDNA 3 on, and the rest are XDL.

#include "verify/static/hazards/vocabulary.h"

namespace wavecheck::hazards {
namespace {

constexpr Source cdna1Table = guide("CDNA 1 guide, 7.2");
constexpr Source cdna2Table = guide("CDNA 2 guide, 7.2");
constexpr Source cdna3Table = guide("CDNA 3 guide, 7.5");
constexpr Source cdna4Table = guide("CDNA 4 guide, 7.6");

bool dgemm(const Site& site) { return mfma(site) && site.matrix.input == "f64"; }
bool sgemm(const Site& site) { return mfma(site) && site.isSgemm; }
bool writesAgpr(const Site& site) { return site.writesFile(RegisterFile::Agpr); }

constexpr Test xdl = allOf<mfma, noneOf<dgemm, sgemm>>;
constexpr Test dot = with<Trait::Dot>;
constexpr Test accumulatorMove = with<Trait::AccumulatorMove>;
constexpr Test accumulatorWrite = allOf<accumulatorMove, writesAgpr>;
constexpr Test accumulatorRead = allOf<accumulatorMove, noneOf<writesAgpr>>;
constexpr Test plainValu = allOf<valu, noneOf<mfma>>;
constexpr Test vectorMemory = anyOf<vmem, lds>;

constexpr Selector matrixC = as<OperandRole::Accumulator>;
bool matrixAOrB(const RegisterUse& use) { return vector(use) && !matrixC(use); }
bool factor(const RegisterUse& use) { return vector(use) && (use.operand == 1 || use.operand == 2); }

bool isSameC(const Match& match) {
  return llvm::any_of(match.second.reads,
                      [&](const RegisterUse& use) { return matrixC(use) && use.reg == match.reg; });
}
bool isOtherC(const Match& match) { return !isSameC(match); }
bool isSameOpcode(const Match& match) { return match.first.opcode == match.second.opcode; }
bool isOtherOpcode(const Match& match) { return !isSameOpcode(match); }

using ByPasses = std::array<uint8_t, 4>;

Gap byPasses(ByPasses lengths) { return {Gap::Unit::WaitStates, lengths}; }

/// A row of the three later guides' tables. Figures are for a first instruction of 2, 4, 8 and 16 passes.
struct Row {
  const char* id;
  const char* meaning;
  Event first;
  Event second;
  std::array<ByPasses, 3> lengths; ///< For CDNA 2, 3 and 4.
  bool (*confirms)(const Match&) = nullptr;
  std::optional<Source> source;
};

// clang-format off
const Row rows[] = {
    {"valu-mfma", "An MFMA reads a register that another kind of VALU wrote",
     writes(allOf<plainValu, noneOf<dot>>, vector), reads(mfma, vector), {{{2, 2, 2, 2}, {2, 2, 2, 2}, {2, 2, 2, 2}}}},
    {"cmpx-mfma", "An MFMA follows a VALU's write of EXEC",
     writes(valu, exec), is(mfma), {{{4, 4, 4, 4}, {4, 4, 4, 4}, {4, 4, 4, 4}}}},
    {"dot-same-dot", "A dot product's result is a factor in one of the same opcode",
     writes(dot, vector), reads(dot, factor), {{{3, 3, 3, 3}, {3, 3, 3, 3}, {3, 3, 3, 3}}}, isSameOpcode},
    {"dot-other", "A dot product's result is used or overwritten by another opcode",
     writes(dot, vector), touches(anything, vector), {{{3, 3, 3, 3}, {3, 3, 3, 3}, {3, 3, 3, 3}}}, isOtherOpcode},

    {"xdl-same-c", "An XDL's result is exactly the C of an XDL",
     writes(xdl, vector), reads(xdl, matrixC), {{{}, {2, 0, 0, 0}, {2, 0, 0, 0}}}, isSameC},
    {"xdl-xdl-c", "An XDL's result overlaps the C of an XDL",
     writes(xdl, vector), reads(xdl, matrixC), {{{2, 0, 8, 16}, {3, 5, 9, 17}, {4, 6, 10, 18}}}, isOtherC},
    {"xdl-other-xdl-c", "An XDL's result is exactly the C of an XDL of another opcode",
     writes(xdl, vector), reads(xdl, matrixC), {{{}, {3, 5, 9, 17}, {3, 5, 9, 17}}}, isOtherOpcode,
     Source{Evidence::Compilers, "LLVM, pull request 218363"}},
    {"xdl-gemm-c", "An XDL's result overlaps the C of an SGEMM or DGEMM",
     writes(xdl, vector), reads(anyOf<sgemm, dgemm>, matrixC), {{{3, 0, 9, 17}, {3, 5, 9, 17}, {3, 6, 10, 18}}}, isOtherC},
    // The guides make no exception for exactly the same C. LLVM does, and keeps only these two wait states.
    {"xdl-sgemm-same-c", "An XDL's result is exactly the C of an SGEMM",
     writes(xdl, vector), reads(sgemm, matrixC), {{{}, {2, 0, 0, 0}, {2, 0, 0, 0}}}, isSameC},
    {"xdl-forwards-to-sgemm", "An XDL's result is exactly the C of an SGEMM",
     writes(xdl, vector), reads(sgemm, matrixC), {{{}, {3, 5, 9, 17}, {3, 6, 10, 18}}}, isSameC,
     Source{Evidence::Liberty, "CDNA 3 guide, 7.5; CDNA 4 guide, 7.6"}},
    {"xdl-mfma-ab", "An XDL's result is the A, B or index of an MFMA",
     writes(xdl, vector), reads(mfma, matrixAOrB), {{{5, 0, 11, 19}, {5, 7, 11, 19}, {5, 8, 12, 20}}}},
    {"xdl-valu", "A VALU uses or overwrites an XDL's result",
     writes(xdl, vector), touches(plainValu, vector), {{{5, 0, 11, 19}, {5, 7, 11, 19}, {5, 8, 12, 20}}}},
    {"xdl-memory", "Memory or an export reads an XDL's result",
     writes(xdl, vector), reads(vectorMemoryOrExport, vector), {{{5, 0, 11, 19}, {5, 7, 11, 19}, {5, 8, 12, 20}}}},
    // CDNA 2's table has 11 and 19 here, where later guides and LLVM have 7 and 15.
    {"xdl-c-overwritten", "A VALU overwrites the C of an XDL",
     reads(xdl, matrixC), writes(plainValu, vector), {{{1, 0, 7, 15}, {1, 3, 7, 15}, {1, 3, 7, 15}}}},

    {"sgemm-same-c", "An SGEMM's result is exactly the C of an SGEMM",
     writes(sgemm, vector), reads(sgemm, matrixC), {{{}, {2, 0, 0, 0}, {2, 0, 0, 0}}}, isSameC},
    {"sgemm-xdl-c", "An SGEMM's result overlaps the C of an XDL",
     writes(sgemm, vector), reads(xdl, matrixC), {{{}, {2, 4, 8, 16}, {}}}, isOtherC},
    {"sgemm-gemm-c", "An SGEMM's result overlaps the C of an SGEMM or DGEMM",
     writes(sgemm, vector), reads(anyOf<sgemm, dgemm>, matrixC), {{{}, {2, 4, 8, 16}, {2, 4, 8, 16}}}, isOtherC},
    {"sgemm-mfma-ab", "An SGEMM's result is the A, B or index of an MFMA",
     writes(sgemm, vector), reads(mfma, matrixAOrB), {{{}, {4, 6, 10, 18}, {4, 6, 10, 18}}}},
    {"sgemm-valu", "A VALU uses or overwrites an SGEMM's result",
     writes(sgemm, vector), touches(plainValu, vector), {{{}, {4, 6, 10, 18}, {4, 6, 10, 18}}}},
    {"sgemm-memory", "Memory or an export reads an SGEMM's result",
     writes(sgemm, vector), reads(vectorMemoryOrExport, vector), {{{}, {4, 6, 10, 18}, {4, 6, 10, 18}}}},

    {"dgemm-same-c", "A DGEMM's result is exactly the C of a DGEMM",
     writes(dgemm, vector), reads(dgemm, matrixC), {{{0, 4, 0, 0}, {0, 4, 0, 0}, {0, 4, 0, 0}}}, isSameC},
    {"dgemm-gemm-c", "A DGEMM's result overlaps the C of an SGEMM or DGEMM",
     writes(dgemm, vector), reads(anyOf<sgemm, dgemm>, matrixC), {{{0, 4, 9, 0}, {0, 4, 9, 0}, {0, 4, 0, 17}}}, isOtherC},
    {"dgemm-mfma-ab", "A DGEMM's result is the A, B or index of an MFMA",
     writes(dgemm, vector), reads(mfma, matrixAOrB), {{{0, 6, 11, 0}, {0, 6, 11, 0}, {0, 6, 0, 19}}}},
    {"dgemm-valu", "A VALU uses or overwrites a DGEMM's result",
     writes(dgemm, vector), touches(plainValu, vector), {{{0, 6, 11, 0}, {0, 6, 11, 0}, {0, 6, 0, 19}}}},
    {"dgemm-memory", "Memory or an export reads a DGEMM's result",
     writes(dgemm, vector), reads(vectorMemoryOrExport, vector), {{{0, 9, 18, 0}, {0, 9, 18, 0}, {0, 9, 0, 18}}}},
    {"dgemm-fma", "An FMA on f64 follows a DGEMM",
     is(dgemm), is(with<Trait::DoubleFma>), {{{2, 2, 2, 2}, {2, 2, 2, 2}, {2, 2, 2, 2}}}, nullptr, llvmOnly},

    {"mfma-load", "A load overwrites the result or the C of an MFMA",
     touches(mfma, vector), writes(vectorMemory, vector), {{{5, 6, 11, 19}, {5, 7, 11, 19}, {5, 8, 12, 20}}},
     nullptr, precaution},
};

std::vector<Rule> otherRules() {
  return {
      {{"valu-mfma", "An MFMA or v_accvgpr_write reads a VGPR that a VALU wrote", cdna1Table, cdna1},
       writes(valu, vgpr), reads(anyOf<mfma, accumulatorWrite>, vgpr), waitStates(2)},
      {{"cmpx-mfma", "An MFMA or v_accvgpr_write follows a VALU's write of EXEC", cdna1Table, cdna1},
       writes(valu, exec), is(anyOf<mfma, accumulatorWrite>), waitStates(4)},
      {{"mfma-mfma-c", "An MFMA's result overlaps the C of an MFMA", cdna1Table, cdna1},
       writes(mfma, agpr), reads(mfma, matrixC), waitStates(2), isOtherC},
      {{"mfma-mfma-ab", "An MFMA's result is the A or B of an MFMA", cdna1Table, cdna1},
       writes(mfma, agpr), reads(mfma, matrixAOrB), waitStates(4)},
      {{"mfma-accvgpr-read", "v_accvgpr_read reads an MFMA's result", cdna1Table, cdna1},
       writes(mfma, agpr), reads(accumulatorRead, agpr), byPasses({4, 0, 10, 18})},
      {{"mfma-accvgpr-write", "v_accvgpr_write overwrites an MFMA's result", cdna1Table, cdna1},
       writes(mfma, agpr), writes(accumulatorWrite, agpr), byPasses({1, 0, 7, 15})},
      {{"mfma-c-overwritten", "v_accvgpr_write overwrites the C of an MFMA", cdna1Table, cdna1},
       reads(mfma, matrixC), writes(accumulatorWrite, agpr), byPasses({0, 0, 5, 13})},
      {{"accvgpr-write-c", "The C of an MFMA comes from v_accvgpr_write", cdna1Table, cdna1},
       writes(accumulatorWrite, agpr), reads(mfma, matrixC), waitStates(1)},
      {{"accvgpr-write-use", "v_accvgpr_read, or the A or B of an MFMA, comes from v_accvgpr_write", cdna1Table, cdna1},
       writes(accumulatorWrite, agpr), reads(anyOf<mfma, accumulatorRead>, matrixAOrB), waitStates(3)},
      {{"accvgpr-read-memory", "Memory reads a VGPR that v_accvgpr_read wrote", llvmOnly, cdna1},
       writes(accumulatorRead, vgpr), reads(vectorMemory, vectorSource), waitStates(2)},
      {{"valu-accvgpr-memory", "Only a v_accvgpr instruction parts a VALU from the memory that reads its result",
        llvmOnly, cdna1},
       writes(allOf<plainValu, noneOf<accumulatorMove>>, vgpr), reads(vectorMemory, vectorSource), waitStates(2),
       nullptr, is(accumulatorMove)},
      {{"valu-dgemm-memory", "Only a DGEMM parts a VALU from the memory that reads its result", llvmOnly, cdna2},
       writes(plainValu, vector), reads(vectorMemory, vectorSource), waitStates(2), nullptr, is(dgemm)},
  };
}
// clang-format on

} // namespace

std::vector<Rule> matrixRules() {
  constexpr std::array<std::pair<Applies, Source>, 3> families{
      {{cdna2, cdna2Table}, {cdna3, cdna3Table}, {cdna4, cdna4Table}}};
  std::vector<Rule> rules = otherRules();
  for (const Row& row : rows)
    for (auto [family, lengths] : llvm::zip(families, row.lengths))
      if (lengths != ByPasses{})
        rules.push_back({{row.id, row.meaning, row.source.value_or(family.second), family.first},
                         row.first,
                         row.second,
                         byPasses(lengths),
                         row.confirms});
  return rules;
}

} // namespace wavecheck::hazards
