#include "semantics/isa/alu_operation.h"
#include "semantics/isa/catalogue.h"
#include "support/files.h"
#include "tests/isa/bench.h"
#include "tests/isa/rows.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

const std::string sourceFolder = WAVECHECK_SOURCE_DIR;
const std::string sharedFolder = sourceFolder + "/../shared";

/// How many floats a row's result may lie from the model's, which is the correctly rounded one.
uint64_t toleranceOf(const VectorRow& row) {
  std::string mnemonic = readInstruction(StringRef(row.code).split(';').first).mnemonic;
  const Definition* definition = instructionTable().find(mnemonic, targetNamed(row.processor));
  if (!definition || !definition->operation || !definition->operation->has(Approximate) ||
      definition->operation->has(Dot))
    return 0;
  return mnemonic.starts_with("v_sin_f32") || mnemonic.starts_with("v_cos_f32") ? 8 : 1;
}

/// A flagged row is advice in the part that its flag names: SCC after s_max of a tie, or the sign of a NaN.
bool agrees(const VectorRow& row, const Values& actual) {
  uint64_t tolerance = toleranceOf(row);
  return llvm::all_of(row.outputs, [&](const auto& output) {
    uint64_t distance = llvm::AbsoluteDifference(actual.at(output.first), output.second);
    return distance <= tolerance || (row.flag == "disputed-scc" && output.first == "scc") ||
           (row.flag == "nan" && distance == signMask(Format::Single));
  });
}

TEST(Alu, MatchesItsOwnRows) {
  std::vector<VectorRow> rows = readRows(sourceFolder + "/tests/isa/alu_rows.tsv");
  llvm::append_range(rows, readRows(sourceFolder + "/tests/isa/small_float_rows.tsv"));
  ASSERT_GT(rows.size(), 200U);
  for (const VectorRow& row : rows)
    for (Inputs inputs : {Inputs::Constant, Inputs::Unknown})
      EXPECT_EQ(show(outputsOf(row, inputs)), show(row.outputs)) << row.text;
}

class Vectors : public testing::TestWithParam<const char*> {};

TEST_P(Vectors, Match) {
  std::string path = sharedFolder + "/isa/vectors/" + GetParam() + ".tsv";
  if (!llvm::sys::fs::exists(path))
    GTEST_SKIP() << path << " is absent";
  for (const VectorRow& row : readRows(path)) {
    for (Inputs inputs : {Inputs::Constant, Inputs::Unknown}) {
      Values actual = outputsOf(row, inputs);
      EXPECT_TRUE(agrees(row, actual)) << row.text << "\nbut the model gives " << show(actual);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Shared, Vectors,
                         testing::Values("calculated", "emu-compare", "emu-convert", "emu-operands",
                                         "emu-salu", "emu-valu-16bit", "emu-valu-float", "emu-valu-int",
                                         "hardware", "hardware-indirect"));

TEST(Alu, ExecutesEveryScalarOperandForm) {
  for (auto [generation, processor] : {std::pair("7", "gfx700"), {"8", "gfx803"}, {"9", "gfx900"}}) {
    std::string path = sharedFolder + "/upstream/core/gfx" + generation + "_asm_sop2.s";
    if (!llvm::sys::fs::exists(path))
      GTEST_SKIP() << path << " is absent";
    Assembly assembly = readAssembly(readFile(path), path);
    ASSERT_GT(assembly.functions.at(0).instructions.size(), 1000U);
    for (const Instruction& instruction : assembly.functions[0].instructions) {
      Bench bench(processor);
      if (instruction.mnemonic == "s_cbranch_g_fork" || instruction.mnemonic == "s_rfe_restore_b64")
        EXPECT_THAT([&] { execute(bench.wave, instruction); },
                    testing::ThrowsMessage<Unsupported>("instruction " + instruction.mnemonic));
      else
        EXPECT_NO_THROW(execute(bench.wave, instruction)) << instruction.text;
    }
  }
}

TEST(Alu, RefusesWhatItWouldOtherwiseIgnore) {
  const std::pair<const char*, const char*> cases[] = {
      {"v_add_f32 v0, v1, v2 glc", "modifier glc on v_add_f32"},
      {"v_and_b32_e64 v0, v1, v2 clamp", "modifier clamp on v_and_b32"},
      {"v_add_u32_e64 v0, v1, v2 mul:2", "modifier mul on v_add_u32"},
      {"v_pk_add_u16 v0, v1, v2 neg_lo:[1,0]", "modifier neg_lo on v_pk_add_u16"},
      {"v_add_u32_e64 v0, -v1, v2", "neg or abs on an operand of v_add_u32"},
      {"v_fma_f32 v0, v1, v2, v3 op_sel:[1,0,0,0]", "op_sel on a whole operand of v_fma_f32"},
      {"s_add_u32 s0, s1, s2 clamp", "modifier clamp on s_add_u32"},
      {"s_mov_b32 s0, src_pops_exiting_wave_id", "operand src_pops_exiting_wave_id"},
      {"s_getreg_b32 s0, hwreg(HW_REG_HW_ID)", "hardware register HW_REG_HW_ID"},
      {"v_add_nc_u32 v0, v1, v2", "instruction v_add_nc_u32"},
  };
  for (auto [code, reason] : cases)
    EXPECT_THAT([&] { Bench("gfx900").run(code); },
                testing::ThrowsMessage<Unsupported>(testing::StrEq(reason)));
}

TEST(Alu, RefusesWhatAGenerationLeavesOpen) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"gfx1030", "ds_write2_b32 v0, v1, v2 offset0:1 offset1:1", "equal offsets"},
      {"gfx803", "ds_swizzle_b32 v0, v1 offset:0xc020", "swizzle before GFX9"},
      {"gfx1100", "v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[0,0,1]", "neg_lo on the addend"},
      {"gfx1200", "s_getreg_b32 s0, hwreg(15)", "hardware register 15"},
      {"gfx1100", "s_mov_b32 s1, 2.0; buffer_load_b32 v0, off, s[0:3], 0", "swizzled buffer"},
      {"gfx900", "image_store v[0:1], v2, s[0:7] dmask:0x1 tfe", "modifier tfe"},
      {"gfx900", "image_atomic_add v[0:1], v2, s[0:7] dmask:0x1 glc tfe", "modifier tfe"},
      {"gfx900", "image_atomic_add v[0:1], v2, s[0:7] dmask:0x1 glc", "do not match its channels"},
  };
  for (auto [processor, code, reason] : cases) {
    Bench bench(processor);
    bench.launch.sharedAperture = bench.launch.privateAperture = bench.graph.constant(32, 0x10000);
    EXPECT_THAT([&] { bench.run(code); }, testing::ThrowsMessage<Unsupported>(testing::HasSubstr(reason)))
        << code;
  }
}

TEST(Alu, NamesTheFaultInAMalformedInstruction) {
  const std::pair<const char*, const char*> cases[] = {
      {"v_add_f32 v0, v1", "expected 3 operands, not 2"},
      {"s_not_b32 s0, s1, s2", "expected 2 operands, not 3"},
      {"s_add_u32 s0, v1, s2", "cannot use a vector register"},
      {"v_add_f32 s0, v1, v2", "needs a vector register"},
      {"v_add_f64 v[0:1], v2, v[4:5]", "v2 is not an operand of 64 bits"},
      {"v_add_f64 v0, v[2:3], v[4:5]", "v0 cannot hold a result of 64 bits"},
      {"v_mov_b32 1, v0", "expected a plain register"},
      {"v_mov_b32 v0, 0x100000000", "cannot be encoded"},
      {"v_mov_b32_sdwa v0, v1 src0_sel:BYTE_4", "unknown selector BYTE_4"},
      {"v_add_f32_e64 v0, v1, v2 mul:3", "mul:2, mul:4 or div:2"},
      {"s_setreg_b32 hwreg(HW_REG_MODE, 40, 2), s0", "outside the register"},
  };
  for (auto [code, cause] : cases)
    EXPECT_THAT([&] { Bench("gfx900").run(code); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)))
        << code;
}

TEST(Alu, LeavesInactiveLanesAloneButReadsThroughTheMask) {
  Bench bench("gfx900");
  Term old = bench.get("v0");
  bench.run("v_not_b32 v0, v1; v_not_b32 v0, v0");
  EXPECT_EQ(given(bench.wave.active(), bench.get("v0")), bench.get("v1"));
  EXPECT_EQ(given(~bench.wave.active(), bench.get("v0")), old);
}

TEST(Alu, KeepsConstantFieldsOfModeConstant) {
  Bench plain("gfx1010");
  plain.run("v_add_f16 v0, v1, v2");
  Bench changed("gfx1010");
  changed.run("s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0; v_add_f16 v0, v1, v2");
  EXPECT_EQ(toString(changed.get("v0")), toString(plain.get("v0")));
}

TEST(Alu, MarksResultsThatRestOnADisputedFact) {
  Bench bench("gfx900");
  bench.run("s_max_i32 s0, s1, s2; v_mad_f32 v0, v1, v2, v3; v_fma_f32 v4, v1, v2, v3");
  EXPECT_TRUE(dependsOn(bench.get("scc"), Role::Doubt));
  EXPECT_TRUE(dependsOn(bench.get("v0"), Role::Doubt));
  EXPECT_FALSE(dependsOn(bench.get("s0"), Role::Doubt));
  EXPECT_FALSE(dependsOn(bench.get("v4"), Role::Doubt));
}

TEST(Alu, ListsTheFactsThatNoGuideStates) {
  const std::string flush = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; ";
  const std::string keep = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; ";
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"gfx900", "v_mac_f32 v0, v1, v2", "mad-unfused"},
      {"gfx900", "v_mad_mixlo_f16 v0, v1, v2, v3", "mad-unfused"},
      {"gfx900", "v_mad_legacy_f32 v0, v1, v2, v3", "mad-flushes-product mad-unfused"},
      {"gfx900", "v_fma_f32 v0, v1, v2, v3", ""},
      {"gfx1100", "v_fma_dx9_zero_f32 v0, v1, v2, v3", "legacy-fma-adds-zero"},
      {"gfx803", flush + "v_med3_f32 v0, v1, v2, v3", "gfx8-min-max-denormals"},
      {"gfx600", flush + "v_min_legacy_f32 v0, v1, v2", "gfx8-min-max-denormals"},
      {"gfx803", keep + "v_max_f32 v0, v1, v2", ""},
      {"gfx900", flush + "v_max_f32 v0, v1, v2", ""},
      {"gfx900", "v_pk_add_u16 v0, v1, -1", "packed-inline-constants"},
      {"gfx900", "v_pk_add_u16 v0, v1, 1.0 op_sel_hi:[1,0]", "packed-inline-constants"},
      {"gfx900", "v_pk_add_u16 v0, v1, -1 op_sel_hi:[1,0]", ""},
      {"gfx900", "v_pk_add_f16 v0, v1, 1.0", ""},
      {"gfx906", "ds_read_u16_d16 v0, v1", "d16-without-ecc"},
      {"gfx900", "ds_read_u16_d16 v0, v1", ""},
      {"gfx900", "flat_load_dword v0, v[2:3] offset:4", "aperture-before-offset"},
      {"gfx900", "flat_load_dword v0, v[2:3]", ""},
      {"gfx1100", "v_mullit_f32 v0, v1, v2, v3", "lighting-zero-product"},
  };
  for (const auto& [processor, code, ids] : cases) {
    Bench bench(processor);
    bench.launch.usesFlatPointers = true;
    bench.run(code);
    EXPECT_EQ(llvm::join(bench.effects.assumed, " "), ids) << processor << " " << code;
  }
}

TEST(Loads, ClearTheOtherHalfOfARegisterWithEcc) {
  for (auto [processor, expected] :
       {std::pair("gfx90a:+sramecc", 0x11110000U), {"gfx90a:-sramecc", 0x1111aaaaU}}) {
    VectorRow row{.processor = processor,
                  .code = "global_load_short_d16_hi v0, v[2:3], off",
                  .inputs = {{"v0", 0xaaaaaaaa}, {"exec_lo", 1}},
                  .outputs = {{"v0", expected}}};
    EXPECT_EQ(outputsOf(row, Inputs::Constant), row.outputs) << processor;
  }
}

TEST(Loads, NeedEachPartOfAScalarAddressAligned) {
  const std::tuple<const char*, uint64_t, uint64_t, bool> cases[] = {
      {"s_load_b32 s0, s[2:3], 0x4", 4, 0, true},
      {"s_load_b32 s0, s[2:3], 0x2", 2, 0, false},
      {"s_load_b32 s0, s[2:3], s4 offset:0x8", 4, 4, true},
      {"s_load_b32 s0, s[2:3], s4 offset:0x2", 4, 2, false},
      {"s_load_u16 s0, s[2:3], 0x2", 2, 0, true},
      {"s_load_u16 s0, s[2:3], 0x1", 1, 0, false},
      {"s_load_u8 s0, s[2:3], s4", 1, 1, true},
  };
  for (auto [code, base, offset, loads] : cases) {
    VectorRow row{.processor = "gfx1200",
                  .code = code,
                  .inputs = {{"s2", base}, {"s4", offset}},
                  .outputs = {{"s0", 0}}};
    EXPECT_EQ(outputsOf(row, Inputs::Unknown).at("s0") != 0, loads) << code;
  }
  Bench older("gfx900");
  older.run("s_load_dword s0, s[2:3], 0x2; s_load_dword s1, s[2:3], 0x4");
  EXPECT_TRUE(dependsOn(older.get("s0"), Role::Doubt));
  EXPECT_FALSE(dependsOn(older.get("s1"), Role::Doubt));
}

TEST(Catalogue, NoMnemonicHasTwoMeanings) {
  for (const Target& target : representativeTargets())
    for (const Definition& definition : instructionTable().definitions())
      for (const Spelling& spelling : definition.spellings)
        EXPECT_TRUE(!spelling.existsOn(target) ||
                    instructionTable().find(spelling.mnemonic, target) == &definition)
            << spelling.mnemonic << " on " << target.processor;
}

TEST(Catalogue, PageIsCurrent) {
  std::string path = sourceFolder + "/docs/reference/instructions.md";
  if (std::getenv("WAVECHECK_UPDATE_DOCS"))
    writeFile(path, renderInstructionCatalogue());
  EXPECT_TRUE(readFile(path) == renderInstructionCatalogue())
      << "the top of " << path << " says how to renew it";
}

} // namespace
} // namespace wavecheck
