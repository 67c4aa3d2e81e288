#include "semantics/state/matrix_operations.h"
#include "semantics/term/simd.h"
#include "support/files.h"
#include "tests/isa/bench.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// Random bits where `mask` has ones, with those of `set` on top.
struct Fill {
  uint32_t mask = 0;
  uint32_t set = 0;
};

/// A row of matrix_rows.tsv. A and B lie in v0 to v31, C and D in the next 64 registers of either file, the
/// indices in v96, and the scales after them.
struct VectorRow {
  std::string text;
  std::string processor;
  std::string code;
  Fill factors;
  Fill addends;
  unsigned registers = 0;
  uint32_t digest = 0;

  uint32_t word(unsigned reg, unsigned lane) const {
    constexpr Fill ascendingPairs{0x55555555, 0x88888888}, nearOne{0x03030303, 0x7c7c7c7c};
    const Fill fill = reg < 32 ? factors : reg < 96 ? addends : reg == 96 ? ascendingPairs : nearOne;
    uint32_t bits = (reg * 64 + lane + 1) * 0x9e3779b1;
    bits = (bits ^ bits >> 15) * 0x85ebca6b;
    return ((bits ^ bits >> 13) & fill.mask) | fill.set;
  }
};

std::vector<VectorRow> readRows() {
  const std::string text = readFile(WAVECHECK_SOURCE_DIR "/tests/isa/matrix_rows.tsv");
  const auto hex = [](StringRef digits) { return uint32_t(std::stoul(digits.str(), nullptr, 16)); };
  const auto fill = [&](StringRef pair) {
    return Fill{hex(pair.split(' ').first), hex(pair.split(' ').second)};
  };
  std::vector<VectorRow> rows;
  for (const StringRef line : llvm::split(text, '\n'))
    if (const auto columns = llvm::to_vector(llvm::split(line, '\t')); line.starts_with("gfx"))
      rows.push_back({line.str(), columns[0].str(), columns[1].str(), fill(columns[2]), fill(columns[3]),
                      unsigned(std::stoul(columns[4].str())), hex(columns[5])});
  return rows;
}

/// Of the second of two waves, whose EXEC is 0.
uint32_t digestOf(const VectorRow& row, InstructionSet set) {
  Bench bench(row.processor);
  bench.run(row.code);
  Tape tape(bench.graph, set);
  const Column result = tape.keep(bench.wave.get(readInstruction(row.code).operands[0].reg));
  std::map<unsigned, Column> inputs;
  for (const Term variable : std::vector(tape.variables()))
    if (variable.perLane())
      inputs[Bench::named(bench.graph.variable(variable).name).index] = tape.keep(variable);
  tape.finish();
  Evaluator evaluator(tape, 2);
  const unsigned lanes = bench.target.waveSize;
  for (const auto& [reg, column] : inputs)
    for (unsigned lane = 0; lane < lanes; ++lane)
      evaluator.plane(column.planes[0])[lanes + lane] = row.word(reg, lane);
  evaluator.run();
  uint32_t digest = 0;
  for (unsigned reg = 0; reg < row.registers; ++reg)
    for (unsigned lane = 0; lane < lanes; ++lane)
      digest = (digest ^ digest >> 16) * 0x01000193 + evaluator.plane(result.planes[reg])[lanes + lane];
  return digest;
}

TEST(Matrices, MatchTheirRowsOnEveryInstructionSet) {
  const std::vector<VectorRow> rows = readRows();
  ASSERT_GT(rows.size(), 250U);
  for (const VectorRow& row : rows)
    for (const InstructionSet set : availableInstructionSets())
      EXPECT_EQ(digestOf(row, set), row.digest) << row.text;
}

TEST(Matrices, HaveARowForEachShape) {
  std::string all;
  for (const VectorRow& row : readRows())
    all += row.code + "\n";
  for (const MatrixOperation& operation : matrixOperations()) {
    const bool isOtherPair = operation.first == MatrixUnit::Cdna4 && widthOf(operation.a) == 8 &&
                             operation.d == ElementType::F32 &&
                             !StringRef(operation.name).ends_with("fp8_bf8");
    const std::string& name = operation.last < MatrixUnit::Cdna3 ? operation.olderName : operation.name;
    EXPECT_TRUE(isOtherPair || StringRef(all).contains("v_" + name + " ")) << name;
  }
}

TEST(Matrices, TakeAConstantForEveryElement) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"gfx942", "v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, ", "1.0"},
      {"gfx1200:+wavefrontsize64", "v_wmma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], ", "1.0"},
      {"gfx1200", "v_wmma_f16_16x16x16_f16 v[4:7], v[0:3], v[12:15], ", "0x3c003c00"},
      {"gfx1200", "v_wmma_bf16_16x16x16_bf16 v[4:7], v[0:3], v[12:15], ", "0x3f803f80"},
  };
  for (const auto& [processor, start, word] : cases) {
    Bench bench(processor);
    bench.run(start + std::string("1.0"));
    const Term ofConstant = bench.get("v[4:7]");
    bench.run(bench.target.waveSize == 64 ? "s_mov_b64 exec, -1" : "s_mov_b32 exec_lo, -1");
    for (const char* reg : {"v8", "v9", "v10", "v11"})
      bench.run("v_mov_b32 " + std::string(reg) + ", " + word);
    bench.run(start + std::string("v[8:11]"));
    EXPECT_EQ(bench.get("v[4:7]"), ofConstant) << start;
  }
}

TEST(Matrices, RefuseWhatTheyWouldOtherwiseIgnore) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"gfx942", "v_mfma_f32_16x16x8bf16 v[0:3], v4, v5, v[0:3]", "instruction v_mfma_f32_16x16x8bf16"},
      {"gfx950", "v_mfma_f32_16x16x8_xf32 v[0:3], v[4:5], v[6:7], 0", "instruction v_mfma_f32_16x16x8_xf32"},
      {"gfx942", "v_mfma_f32_16x16x4_f32 v[0:3], v4, v5, 0 neg:[1,0,0]", "modifier neg"},
      {"gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[4:11], 0 cbsz:5", "reserved type"},
      {"gfx1200", "v_wmma_f32_16x16x16_fp8_fp8 v[0:7], v[8:9], v[8:9], 0 neg_lo:[1,0,0]",
       "reserved modifier"},
      {"gfx950", "v_cvt_scalef32_pk_f32_fp8 v[0:1], v2, v3 op_sel:[0,1,0]", "reserved op_sel"},
      {"gfx942", "v_cvt_f32_fp8_sdwa v0, v1 src0_sel:WORD_1", "src0_sel:WORD_1"},
      {"gfx942", "v_cvt_pk_fp8_f32 v0, v1, v2 clamp", "modifier clamp"},
  };
  for (const auto& [processor, code, reason] : cases)
    EXPECT_THAT([&] { Bench(processor).run(code); },
                testing::ThrowsMessage<Unsupported>(testing::HasSubstr(reason)))
        << code;
  EXPECT_THAT(
      [] { Bench("gfx942").run("v_mfma_f32_16x16x4_f32 v[0:3], v[4:5], v6, 0"); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("v[4:5] is no vector operand of 32 bits")));
}

} // namespace
} // namespace wavecheck
