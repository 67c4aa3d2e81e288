#include "codegen/read/assembly.h"

#include "codegen/compile/program.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Kind = Operand::Kind;

Operand lastOperand(const std::string& text) { return readInstruction(text).operands.back(); }

std::vector<std::string> namesIn(const Assembly& assembly) {
  std::vector<std::string> names;
  names.reserve(assembly.functions.size());
  for (const MachineFunction& function : assembly.functions)
    names.push_back(function.name);
  return names;
}

template <class Job>
std::string errorOf(Job job) {
  try {
    job();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Instruction, ReadsRegisters) {
  const std::pair<const char*, Register> cases[] = {
      {"v7", {RegisterFile::Vgpr, 7}},
      {"s[4:7]", {RegisterFile::Sgpr, 4, 4}},
      {"a[1+1]", {RegisterFile::Agpr, 2}},
      {"ttmp[2:3]", {RegisterFile::Ttmp, 2, 2}},
      {"v3.h", {RegisterFile::Vgpr, 3, 1, RegisterHalf::High}},
      {"vcc", {RegisterFile::Vcc, 0, 2}},
      {"exec_hi", {RegisterFile::Exec, 1}},
      {"flat_scratch_lo", {RegisterFile::FlatScratch}},
      {"null", {RegisterFile::Null}},
  };
  for (const auto& [text, reg] : cases) {
    Operand operand = lastOperand(std::string("v_mov_b32 v0, ") + text);
    EXPECT_TRUE(operand.kind == Kind::Register && operand.reg == reg) << text;
  }
  EXPECT_EQ(readInstruction("image_load v0, [v1, v[4:5]], s[0:7] a16").operands[1].registers.size(), 2);
}

TEST(Instruction, TellsSignsFromModifiers) {
  Instruction fma = readInstruction("V_FMA_F32_e64 v0, -|v1|, -0.5, neg(abs(2.0)) clamp mul:2 ; a comment");
  EXPECT_EQ(fma.mnemonic, "v_fma_f32");
  EXPECT_EQ(fma.encoding, Encoding::E64);
  EXPECT_TRUE(fma.operands[1].neg && fma.operands[1].abs);
  EXPECT_TRUE(!fma.operands[2].neg && fma.operands[2].real == -0.5);
  EXPECT_TRUE(fma.operands[3].neg && fma.operands[3].abs && fma.operands[3].real == 2);
  EXPECT_TRUE(fma.modifier("clamp"));
  EXPECT_THAT(fma.modifier("mul")->values, ElementsAre(2));
  EXPECT_EQ(lastOperand("s_mov_b32 s0, -1").integer, -1);
  EXPECT_EQ(lastOperand("s_mov_b32 s0, 0xffffffff").integer, 0xffffffff);
  EXPECT_EQ(lastOperand("s_mov_b32 s0, 1 + 2 << 3 | 4").integer, 21);
  EXPECT_TRUE(lastOperand("v_mov_b32_sdwa v0, sext(v1) dst_sel:BYTE_1").sext);
}

TEST(Instruction, ReadsWordsAndModifiers) {
  EXPECT_EQ(readInstruction("s_waitcnt vmcnt(0) & lgkmcnt(1)").operands[1].arguments[0], "1");
  EXPECT_THAT(lastOperand("s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 0x2)").arguments,
              ElementsAre("HW_REG_MODE", "4", "2"));
  EXPECT_EQ(readInstruction("exp mrt0 v0, off, off, off done").operands.size(), 5);
  EXPECT_EQ(readInstruction("buffer_inv sc0 sc1").modifiers.size(), 2);
  EXPECT_THAT(readInstruction("v_pk_add_f16 v0, v1, v2 op_sel:[0, 1]").modifiers[0].values,
              ElementsAre(0, 1));
  EXPECT_EQ(readInstruction("ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,\"01pip\")").modifiers[0].text,
            "swizzle(BITMASK_PERM,\"01pip\")");
  EXPECT_EQ(readInstruction("v_dual_mov_b32 v0, 1 :: v_dual_mov_b32 v1, 2").dual.at(0).operands[1].integer,
            2);
}

TEST(Instruction, ReadsSymbols) {
  Operand call = lastOperand("s_add_u32 s0, s0, \"a b;c\"@rel32@lo+4");
  EXPECT_EQ(std::tie(call.name, call.relocation, call.integer), std::tuple("a b;c", "rel32@lo", 4));
  EXPECT_EQ(lastOperand("s_mov_b32 s0, v1@abs32@lo").kind, Kind::Symbol);
  EXPECT_EQ(lastOperand("s_add_u32 s0, s0, f$local@rel32@lo+4").name, "f");
  Operand far = lastOperand("s_addc_u32 s1, s1, (.LBB0_2-.Lpost)>>32");
  EXPECT_EQ(std::tie(far.name, far.base, far.relocation), std::tuple(".LBB0_2", ".Lpost", "hi"));
}

TEST(Assembly, FindsFunctionsInHandWrittenFiles) {
  EXPECT_THAT(namesIn(readAssembly(".Ltop: s_nop 0\ns_branch .Ltop", "")), ElementsAre(""));
  Assembly two = readAssembly("f: s_branch on\non: s_endpgm\ng: s_nop 0\nloop: s_endpgm", "");
  EXPECT_THAT(namesIn(two), ElementsAre("f", "g"));
  EXPECT_THAT(two.functions[1].labels, ElementsAre(Pair("g", 0), Pair("loop", 1)));
}

TEST(Assembly, ReadsFilesAsUsersSaveThem) {
  for (const char* text : {"\xef\xbb\xbf"
                           "f:\r\n s_nop 0\r\n s_endpgm",
                           "f: // one\n s_nop 0 /* two\n*/ s_endpgm\n# three\n"})
    EXPECT_EQ(readAssembly(text, "").functions.at(0).text, "f:\n  s_nop 0\n  s_endpgm\n");
}

TEST(Assembly, GivesMetadataToItsKernel) {
  Assembly assembly = readAssembly(R"(k: s_endpgm
s: s_endpgm
  .amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - { .offset: 8, .size: 4, .value_kind: by_value }
      - { .offset: 16, .size: 8, .value_kind: hidden_queue_ptr }
    .symbol: k.kd
    .uses_dynamic_stack: true
amdpal.pipelines:
  - .hardware_stages: { .es: { .entry_point_symbol: s, .vgpr_count: 0x10 } }
    .registers: { '0x2cca (SPI_SHADER_PGM_RSRC1_ES)': 3 }
...
  .end_amdgpu_metadata)",
                                   "");
  EXPECT_THAT(assembly.functions.at(0).settings,
              ElementsAre(Pair("metadata.args.0.is_value", 1), Pair("metadata.args.0.offset", 8),
                          Pair("metadata.args.0.size", 4), Pair("metadata.hidden_queue_ptr.offset", 16),
                          Pair("metadata.hidden_queue_ptr.size", 8), Pair("metadata.uses_dynamic_stack", 1)));
  EXPECT_THAT(assembly.functions.at(1).settings,
              ElementsAre(Pair("pal.rsrc1", 3), Pair("pal.rsrc2", 0), Pair("pal.stage.es", 1),
                          Pair("pal.vgpr_count", 16)));
}

TEST(Assembly, ResolvesSettingsThatAreDefinedLater) {
  Assembly assembly = readAssembly(R"(
    .amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
    .section .AMDGPU.config
    .long 47176
    .long 0xf0000|k.vgprs
    .text
    k: s_mov_b32 s0, late
    .amdhsa_kernel k
      .amdhsa_next_free_vgpr max(totalnumvgprs(3, k.vgprs), 1, 0)
      .amdhsa_reserve_vcc circular
    .end_amdhsa_kernel
    .set k.vgprs, alignto(late, 2)
    .set circular, circular+1
    late = 5
    .amdgpu_metadata
    what: { ever
    .end_amdgpu_metadata)",
                                   "");
  EXPECT_THAT(assembly.functions.at(0).settings,
              ElementsAre(Pair(".amdhsa_next_free_vgpr", 11), Pair("config.0xb848", 0xf0006),
                          Pair("metadata.unreadable", 1), Pair("unresolved .amdhsa_reserve_vcc", 0)));
  EXPECT_EQ(assembly.functions[0].instructions[0].operands[1].integer, 5);
}

TEST(Assembly, RefusesWhatActsFromASectionThatIsNotLoaded) {
  EXPECT_THROW(readAssembly(".section .note.x\n.end\n", ""), InputError);
  EXPECT_THROW(readAssembly(".section .note.x\n.reloc f, R_AMDGPU_ABS32, g\n", ""), InputError);
}

TEST(Assembly, KeepsTrackOfTheSectionAsTheAssemblerDoes) {
  const auto isLost = [](const std::string& middle) {
    return readAssembly("f: s_nop 0\n" + middle + "\n.text\ns_endpgm\n", "")
        .find("f")
        ->unreadable.has_value();
  };
  EXPECT_FALSE(isLost(".pushsection .text, 1\n.long 0\n.popsection"));
  EXPECT_TRUE(isLost(".pushsection .text, 0\n.long 0\n.popsection"));
  EXPECT_TRUE(isLost(".section .note.a\n.pushsection .note.b\n.popsection\n.previous\n.long 0"));
  EXPECT_TRUE(isLost(".section .text,\"axG\",@progbits,g,comdat\ns_nop 0"));
  EXPECT_THROW(isLost(".section \".t\\145xt\""), InputError);
}

TEST(Assembly, ReadsOnAfterAKernelNameThatNeedsQuotes) {
  EXPECT_TRUE(
      readAssembly(".rodata\n.amdhsa_kernel a-b\n.end_amdhsa_kernel\n.text\nf: s_endpgm\n", "").find("f"));
}

TEST(Assembly, ReadsData) {
  Assembly assembly = readAssembly(".rodata\na: .short 1, -2\n.asciz \"\\101;\"\n.zero 1\n"
                                   "b: .quad a+4\nhuge: .zero 1<<40",
                                   "");
  EXPECT_THAT(assembly.data.at("a").bytes, ElementsAre(1, 0, 0xfe, 0xff, 'A', ';', 0, 0));
  EXPECT_TRUE(assembly.data.at("b").hasRelocations);
  EXPECT_FALSE(assembly.data.contains("huge"));
}

TEST(Assembly, LosesOnlyTheFunctionWithOddInlineAssembly) {
  Assembly assembly =
      readAssembly("f:\n;;#ASMSTART\nuse /* v0\n;;#ASMEND\ns_endpgm\ng: s_endpgm\nh: .long 0\n", "");
  EXPECT_THAT(assembly.find("f")->unreadable.value_or(""), HasSubstr("inline assembly"));
  EXPECT_FALSE(assembly.find("g")->unreadable);
  EXPECT_EQ(assembly.find("h")->unreadable, "data among instructions");
}

TEST(Assembly, LosesWhatMacrosAndConditionsOfInlineAssemblyReach) {
  const Assembly assembly = readAssembly(";;#ASMSTART\n.macro s_nop n\n.endm\n;;#ASMEND\n"
                                         "f: s_nop 0\ns_endpgm\ng: s_endpgm\n.size g, 4\n"
                                         ";;#ASMSTART\n.if 0\n;;#ASMEND\nh: s_endpgm\n",
                                         "");
  EXPECT_THAT(assembly.find("f")->unreadable.value_or(""), HasSubstr("macro"));
  EXPECT_FALSE(assembly.find("g")->unreadable);
  EXPECT_THAT(assembly.find("h")->unreadable.value_or(""), HasSubstr("condition"));
}

TEST(Assembly, EndsMetadataAtACarriageReturn) {
  const Assembly assembly =
      readAssembly("f:\n.amdgpu_metadata\n.end_amdgpu_metadata\rs_nop 0\ns_endpgm\n", "");
  EXPECT_EQ(assembly.find("f")->instructions.size(), 2U);
}

TEST(Assembly, NamesTheLineAndCauseOfAnError) {
  const std::pair<std::string, const char*> cases[] = {
      {".IF 0", "the directive .if is not supported"},
      {".rep 0", "the directive .rep is not supported"},
      {".ident \"a", "expected a closing quote at the end of the line"},
      {".amdhsa_code_object_version 6 s_nop 0", "expected the end of the line at 's_nop 0'"},
      {"s_mov_b32 s0, 1 << 64", "expected a constant at '1 << 64'"},
      {"hello world", "expected an instruction at 'hello world'"},
      {"v_mov_b32 v0 v1", "expected ',' or a modifier at 'v1'"},
      {"v_mov_b32 v0,", "expected an operand at the end of the line"},
      {"v_mov_b32 v256, 0", "there is no register v256"},
      {"s_mov_b64 s[3:2], 0", "there is no register s[3:2]"},
      {"s_mov_b32 s0, 0x10000000000000000", "expected a number of at most 64 bits at '0x10000000000000000'"},
      {"f:", "'f' is defined twice"},
      {".macro m", "the directive .macro is not supported"},
      {".amdhsa_kernel f", "the file ends inside a block of settings or metadata"},
      {"s_nop " + std::string(100000, '~'), "an expression is nested more than 100 deep"},
  };
  for (const auto& [text, cause] : cases)
    EXPECT_EQ(errorOf([&] { readAssembly("f: s_nop 0\n" + text, "a.s"); }), std::string("a.s:2: ") + cause);
}

constexpr const char* module = R"(
  @table = addrspace(4) constant [2 x i16] [i16 1, i16 -2]
  define hidden void @"a callee"() { ret void }
  define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %i) {
    %wanted = icmp ult i32 %i, 2
    br i1 %wanted, label %copy, label %done
  copy:
    %place = getelementptr i16, ptr addrspace(4) @table, i32 %i
    %value = load i16, ptr addrspace(4) %place
    store i16 %value, ptr addrspace(1) %out
    call void @"a callee"()
    br label %done
  done:
    ret void
  })";

std::string compiled(std::vector<std::string> flags, const char* filetype) {
  flags.push_back(std::string("-filetype=") + filetype);
  return Program({"module", module}, LlcFlags(flags)).compile().output;
}

/// Operands with each label as the index of its instruction.
std::string meaningOf(const MachineFunction& function) {
  std::string text;
  for (const Instruction& instruction : function.instructions) {
    text += "\n" + instruction.mnemonic;
    for (const Operand& operand : instruction.operands) {
      auto label = function.labels.find(operand.name);
      text += " " + (label == function.labels.end() ? operand.name : std::to_string(label->second)) +
              operand.relocation + ":" + std::to_string(operand.reg.index) + ":" +
              std::to_string(operand.integer);
    }
  }
  return text;
}

TEST(CodeObject, ReadsAsItsAssembly) {
  const std::vector<std::string> configurations[] = {
      {"-mcpu=fiji"},
      {"-mcpu=gfx900", "-amdgpu-s-branch-bits=4"},
      {"-mcpu=gfx900", "-mtriple=amdgcn-amd-mesa3d"},
      {"-mcpu=gfx942", "-mtriple=amdgcn"},
      {"-mcpu=gfx1030", "-mattr=+wavefrontsize64"},
      {"-mcpu=gfx1200"},
  };
  for (const std::vector<std::string>& flags : configurations) {
    SCOPED_TRACE(llvm::join(flags, " "));
    Assembly printed = readCode(compiled(flags, "asm"), "a.s");
    Assembly decoded = readCode(compiled(flags, "obj"), "a.o");
    ASSERT_THAT(namesIn(decoded), ElementsAre("a callee", "kernel"));
    for (auto [expected, actual] : llvm::zip(printed.functions, decoded.functions)) {
      EXPECT_EQ(meaningOf(actual), meaningOf(expected));
      // Directives count registers, and a descriptor counts blocks of them.
      auto settings = actual.settings;
      std::erase_if(settings, [](const auto& setting) { return setting.first.starts_with("granulated_"); });
      EXPECT_THAT(settings, testing::IsSubsetOf(expected.settings));
      EXPECT_EQ(settings.contains("metadata.args.0.size"),
                expected.settings.contains("metadata.args.0.size"));
    }
    EXPECT_FALSE(decoded.find("kernel")->settings.empty());
    EXPECT_THAT(decoded.data.at("table").bytes, ElementsAre(1, 0, 0xfe, 0xff));
  }
}

TEST(CodeObject, RefusesWhatItCannotRead) {
  EXPECT_THROW(readCode(compiled({"-mcpu=gfx700"}, "obj"), "a.o"), Unsupported);
  std::string cut = compiled({"-mcpu=gfx900"}, "obj").substr(0, 200);
  EXPECT_THAT(errorOf([&] { readCode(cut, "a.o"); }), testing::StartsWith("a.o: a damaged code object"));
  EXPECT_EQ(errorOf([] { readCode("\177ELF", "a.o"); }), "a.o: an ELF file, but not for amdgcn");
}

} // namespace
} // namespace wavecheck
