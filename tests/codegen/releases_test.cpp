#include "codegen/compile/program.h"
#include "codegen/mir/mir_program.h"
#include "codegen/mir/newer_mir.h"
#include "codegen/spelling/for_release.h"
#include "codegen/spelling/newer_ir.h"
#include "codegen/target/subarchitecture.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include <gmock/gmock.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

LlcFlags flagsOf(llvm::StringRef line) {
  auto words = llvm::to_vector(llvm::split(line, ' '));
  return line.empty() ? LlcFlags() : LlcFlags({words.begin(), words.end()});
}

Compiler ofRelease(unsigned release) {
  Compiler compiler;
  compiler.assumeRelease(release);
  return compiler;
}

Program programOf(const std::string& ir, unsigned release, llvm::StringRef flags = "-mcpu=gfx90a") {
  return {{"test.ll", ir}, flagsOf(flags), ofRelease(release)};
}

Target targetIn(const std::string& ir, unsigned release, llvm::StringRef flags = "-mcpu=gfx90a") {
  Program program = programOf(ir, release, flags);
  return program.targetOf(*program.functions()[0]);
}

/// For each function, why it is refused, or nothing.
template <class AnyProgram, class Functions>
std::vector<std::string> refusalsIn(const AnyProgram& program, const Functions& functions) {
  std::vector<std::string> reasons;
  for (const auto* function : functions) {
    try {
      program.targetOf(*function);
      reasons.emplace_back();
    } catch (const Unsupported& error) {
      reasons.emplace_back(error.what());
    }
  }
  return reasons;
}

std::vector<std::string> refusals(const std::string& ir, unsigned release) {
  Program program = programOf(ir, release);
  return refusalsIn(program, program.functions());
}

TEST(NewerIr, IsTranslatedTokenByToken) {
  const std::pair<const char*, const char*> cases[] = {
      {"half f0x3C01, bfloat f0x3F81", "half 0xH3C01, bfloat 0xR3F81"},
      {"fadd float %x, f0x3F800001", "fadd float %x, 0x3FF0000020000000"},
      {"float f0x00000001", "float 0x36A0000000000000"},
      {"float -snan(0x1), float +nan(0x5)", "float 0xFFF0000020000000, float 0x7FF80000A0000000"},
      {"double -inf, half +qnan", "double 0xFFF0000000000000, half 0xH7E00"},
      {"float 0x1.8p1, double -0x1.0p-1", "float 0x4008000000000000, double 0xBFE0000000000000"},
      {"half 9.997550e-02, float 1.5, double 0.1", "half 0xH2E66, float 1.5, double 0.1"},
      // Through a double, this would be a tie, and round to 1.
      {"float 1.00000005960464477539062500000001", "float 0x3FF0000020000000"},
      {"fp128 1.5", "fp128 0xL00000000000000003FFF800000000000"},
      {"half f0x3F800000, half 1.0e10", "half f0x3F800000, half 1.0e10"},
      {"b8: %b32 = load <2 x b16>, ptr @b1 ; b32", "b8: %b32 = load <2 x i16>, ptr @b1 ; b32"},
      {"c\"b32 noipa\" /* flatten */", "c\"b32 noipa\" /* flatten */"},
      {"bitcast b64 %a to ptr", "inttoptr i64 %a to ptr"},
      {"bitcast <2 x ptr addrspace(3)> %a to <2 x b32>", "ptrtoint <2 x ptr addrspace(3)> %a to <2 x i32>"},
      {"uitofp contract nneg i32 %a to float", "uitofp nneg i32 %a to float"},
      {"sitofp ninf <2 x i32> %a to <2 x half>, !dbg !1",
       "sitofp <2 x i32> %a to <2 x half>, !wavecheck.ninf !{}, !dbg !1"},
      {"denormal_fpenv(float: ieee|preservesign)",
       R"("denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="ieee,preserve-sign")"},
      {"denormal_fpenv(dynamic,\n float: ieee)",
       "\"denormal-fp-math\"=\"dynamic,dynamic\" \"denormal-fp-math-f32\"=\"ieee,ieee\"\n "},
      {"ptr dead_on_return(4) %p, ptr dead_on_return %q",
       R"(ptr "wavecheck-dead-bytes"="4" %p, ptr dead_on_return %q)"},
      {"call <2 x i8> @llvm.umulh.v2i8(<2 x i8> %a", "call <2 x i8> @llvm.umulh.v2i8(<2 x i8> %a declare < 2 "
                                                     "x i8 > @llvm.umulh.v2i8(< 2 x i8 > , < 2 x i8 > )"},
      {"attributes #0 = { noipa }\n", "\n"},
      {"module asm(target_features: \"+a\")\n \"x\"\n \"y\"", "module asm\n \"x\"\n module asm \"y\""},
  };
  for (const auto& [newer, plain] : cases)
    EXPECT_EQ(translateIr(newer, 23).text, plain);
}

TEST(NewerIr, KeepsTheLinesOfErrors) {
  EXPECT_THAT(
      [] {
        programOf("define float @f() denormal_fpenv(\r\nieee) memory(target_mem: read) {\r\n"
                  "  %a = fadd float +inf, f0x3F800001\r\n  ret i32 %a\r\n}",
                  22);
      },
      ThrowsMessage<InputError>(HasSubstr("test.ll:4: ")));
}

TEST(NewerIr, LosesOnlyTheFunctionsThatHoldSomethingUnknown) {
  const std::string plain = "define void @plain() { ret void }\n";
  const std::pair<const char*, const char*> cases[] = {
      {"define i8 @f(b32 %a) {\n %r = bitextract i8, b32 %a, i32 0\n ret i8 %r\n}", "bitextract"},
      {"define i8 @f(i8 %a) {\n %r = call i8 @llvm.novel.i8(i8 %a)\n ret i8 %r\n}",
       "intrinsic llvm.novel.i8"},
      {"define i8 @f(i8 %a) {\n %r = add novel i8 %a, 1\n ret i8 %r\n}", "novel"},
      {"define i8 @f(i8 novel(3) %a) { ret i8 %a }", "novel"},
      {"define void @f() #0 { ret void }\nattributes #0 = { novel(1) }", "novel"},
      {"define void @f() #0 { ret void }\nattributes #0 = { cold memory(novel: read) }", "novel"},
      {"@g = global novel 0\ndefine ptr @f() { ret ptr @g }", "novel"},
      {"declare novel @g()\ndefine ptr @f() { ret ptr @g }", "novel"},
      {"define void @f() {\n call void @llvm.amdgcn.s.barrier(i8 1)\n ret void\n}", "llvm.amdgcn.s.barrier"},
      {"define void @f(ptr %p) {\n store atomic i3 0, ptr %p release, align 1\n ret void\n}", "byte-sized"},
  };
  for (const auto& [text, construct] : cases)
    EXPECT_THAT(refusals(plain + text + "\ndefine void @caller() {\n call void @f()\n ret void\n}", 23),
                ElementsAre("", HasSubstr(construct), HasSubstr(construct)))
        << text;
  EXPECT_THAT(refusals(plain + cases[0].first, 22), ElementsAre("", HasSubstr("bitextract")));
  EXPECT_THAT([&] { refusals(plain + cases[2].first, 22); },
              ThrowsMessage<InputError>(HasSubstr("test.ll:3: ")));
  EXPECT_THAT(refusals(plain + "!0 = !DIBasicType(name: \"a\", novel: (1, 2), size: 8, later: 1)", 23),
              ElementsAre(""));
  EXPECT_THROW(refusals(plain + "define void @f() {\n novel", 23), InputError);
}

TEST(Releases, GiveAttributesAndFlagsTheirOwnMeaning) {
  auto flushes = [](const std::string& attribute, unsigned release) {
    Program program = programOf("define void @f() " + attribute + " { ret void }", release);
    return program.functions()[0]->getDenormalMode(llvm::APFloat::IEEEsingle()).outputsAreZero();
  };
  EXPECT_TRUE(flushes(R"("denormal-fp-math"="preserve-sign")", 22));
  EXPECT_FALSE(flushes(R"("denormal-fp-math"="preserve-sign")", 23));
  EXPECT_TRUE(flushes(R"(denormal_fpenv(preservesign) "denormal-fp-math-f32"="ieee")", 23));

  const std::string ir = R"(define void @f() "no-nans-fp-math"="true" "amdgpu-tg-split" { ret void }
                            !llvm.module.flags = !{!0}
                            !0 = !{i32 1, !"amdgpu.xnack", i32 0})";
  EXPECT_TRUE(programOf(ir, 22).functions()[0]->hasFnAttribute("no-nans-fp-math"));
  EXPECT_FALSE(programOf(ir, 23).functions()[0]->hasFnAttribute("no-nans-fp-math"));
  EXPECT_FALSE(targetIn(ir, 22).has("tgsplit"));
  EXPECT_TRUE(targetIn(ir, 23).has("tgsplit"));
  EXPECT_TRUE(targetIn(ir, 23).has("xnack-support"));
  EXPECT_FALSE(targetIn(ir, 24).has("xnack-support"));
  EXPECT_TRUE(targetIn(ir, 23, "-fp-contract=fast").fuseAnywhere);
  EXPECT_FALSE(targetIn(ir, 24, "-fp-contract=fast").fuseAnywhere);
}

TEST(Releases, AreWrittenWhatTheyRead) {
  EXPECT_EQ(
      spellForRelease(R"(attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" })", 23),
      "attributes #0 = { denormal_fpenv(float: preservesign) }");
  EXPECT_EQ(spellForRelease(R"("denormal-fp-math"="dynamic,ieee" cold "denormal-fp-math-f32"="ieee")", 23),
            "denormal_fpenv(dynamic|ieee, float: ieee) cold");
  EXPECT_EQ(spellForRelease(R"(attributes #0 = { "uniform-work-group-size"="false" })", 23), "");
  const std::string conversion = "%r = uitofp nsz ninf nneg i32 %a to half";
  EXPECT_EQ(spellForRelease(translateIr(conversion, 23).text, 23), conversion);
  EXPECT_THAT(spellForRelease("!amdgpu.ignore.denormal.mode !0", 24), HasSubstr("!atomic.ignore"));
  EXPECT_EQ(spellForRelease("<2 x half> splat (half -inf)", 14), "<2 x half> <half 0xHFC00, half 0xHFC00>");
}

TEST(Releases, NameProcessorsInTriples) {
  for (const auto& [triple, processor] : {std::pair{"amdgpu11.00-amd-amdhsa", "gfx1100"},
                                          {"amdgpu9.0a", "gfx90a"},
                                          {"amdgpu8", "gfx801"},
                                          {"amdgpu9.4--amdpal", "gfx9-4-generic"},
                                          {"amdgpu12", "gfx12-generic"},
                                          {"amdgpu-amd-amdhsa", ""},
                                          {"amdgcn", ""}})
    EXPECT_EQ(processorOfTriple(triple), processor);
  EXPECT_EQ(flagsOf("-mtriple=amdgpu9.0a--amdpal").text(), "-mtriple=amdgcn--amdpal -mcpu=gfx90a");
  EXPECT_EQ(flagsOf("-mtriple amdgpu8 -mcpu fiji").text(), "-mtriple=amdgcn -mcpu=fiji");
  EXPECT_THROW(flagsOf("-mtriple=amdgpu9.00 -mcpu=gfx906"), FlagError);
  EXPECT_THROW(flagsOf("-mcpu=gfx1100 -mtriple=amdgpu9"), FlagError);

  const std::string ir = "target triple = \"amdgpu10.30--amdpal\"\ndefine void @f() { ret void }";
  EXPECT_EQ(targetIn(ir, 23, "").processor, "gfx1030");
  EXPECT_EQ(targetIn(ir, 23, "").os, OperatingSystem::Pal);
  EXPECT_EQ(targetIn(ir, 23, "-mtriple=amdgcn").processor, "generic");
  EXPECT_THAT(programOf(ir, 22, "").compile().output, HasSubstr("gfx1030"));
  EXPECT_THROW(programOf(ir, 23, "").compile(), FlagError);
}

const std::string newerMir = R"(--- |
  target triple = "amdgpu9.00-amd-amdhsa"
  define void @f() denormal_fpenv(preservesign) { ret void }
  define void @narrow() { ret void }
  define void @last() { %r = call i8 @llvm.novel.i8(i8 1, i8 1) ret void }
...
---
name: f
frameInfo:
  framePointerPolicy: none
body: |
  bb.0:
    %0:_(i32) = COPY $vgpr0
    %1:_(i32) = G_CTLZ_ZERO_POISON %0(i32)
    %2:_(f32) = G_BITCAST %1
    %3:_(f32) = G_FCONSTANT float 1.000000e-01
    %4:_(f32) = G_FMUL %2, %3
    %5:_(<2 x f16>) = G_BITCAST %4(f32)
    $vgpr0 = COPY %5(<2 x f16>)
...
---
name: narrow
body: |
  bb.0:
    %0:_(<2 x bf16>) = COPY $vgpr0
    %1:_(<2 x bf16>) = G_FADD %0, %0
...
---
name: last
body: |
  bb.0:
    S_ENDPGM 0
...
)";

TEST(NewerMir, IsTranslated) {
  MirProgram program({"test.mir", newerMir}, {}, ofRelease(23));
  const llvm::MachineFunction& function = *program.file().find("f");
  EXPECT_EQ(program.targetOf(function).processor, "gfx900");
  std::string text = program.file().print(function);
  for (const char* part : {"%1:_(s32) = G_CTLZ_ZERO_UNDEF", "%2:_(s32) = COPY", "float 0x3FB99999A0000000",
                           "%5:_(<2 x s16>) = G_BITCAST"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(spellMirForRelease(text, 23),
              testing::AllOf(HasSubstr("G_CTLZ_ZERO_POISON"), Not(HasSubstr("noSignedZerosFPMath"))));
  EXPECT_THAT(refusalsIn(program, program.file().functions()),
              ElementsAre("", HasSubstr("bf16"), HasSubstr("llvm.novel")));
}

TEST(NewerIr, DeclaresIntrinsicsAfterTheTriple) {
  const Program program({"test.ll", "target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(i32 %a) {\n"
                                    "  %r = call i32 @llvm.pext.i32(i32 %a, i32 6)\n  ret i32 %r\n}\n"},
                        flagsOf("-mcpu=gfx900"), ofRelease(23));
  EXPECT_FALSE(isUnreadable(*program.find("f")));
}

TEST(NewerMir, ReadsACastOfWhatIsNotNull) {
  const MirProgram program({"test.mir", "---\nname: f\nbody: |\n  bb.0:\n    %0:_(p0) = COPY $vgpr0_vgpr1\n"
                                        "    %1:_(p3) = nonnull G_ADDRSPACE_CAST %0\n...\n"},
                           flagsOf("-mcpu=gfx900"));
  EXPECT_THAT(program.input().bytes, HasSubstr("llvm.amdgcn.addrspacecast.nonnull"));
  EXPECT_THAT(refusalsIn(program, program.file().functions()), ElementsAre(""));
}

TEST(NewerMir, LosesOnlyTheFunctionsThatHoldSomethingUnknown) {
  const std::string text = "---\nname: a\nbody: |\n  bb.0:\n    V_NOVEL 0\n...\n"
                           "---\nname: b\nnovelKey: 1\nbody: |\n  bb.0:\n...\n"
                           "---\nname: c\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
  MirProgram program({"test.mir", text}, flagsOf("-mcpu=gfx900"), ofRelease(23));
  EXPECT_THAT(refusalsIn(program, program.file().functions()),
              ElementsAre(HasSubstr("V_NOVEL"), HasSubstr("novelKey"), ""));
  EXPECT_THAT([&] { MirProgram({"test.mir", text}, {}); },
              ThrowsMessage<InputError>(HasSubstr("test.mir:5: ")));
}

} // namespace
} // namespace wavecheck
