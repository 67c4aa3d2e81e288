#include "codegen/abi/abi.h"

#include "codegen/compile/program.h"
#include "support/errors.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

struct Signature {
  Abi abi;
  Target target;
};

/// The ABI of `define HEAD { unreachable }`, or of a whole definition.
Signature describe(const std::string& head, const std::string& flags, unsigned release = 22,
                   const MachineFunction& code = {}) {
  const std::string text = "define " + head + (head.ends_with("}") ? "" : " { unreachable }");
  const auto words = llvm::split(flags, ' ');
  const Program program({"test.ll", text}, LlcFlags({words.begin(), words.end()}));
  const llvm::Function& function = *program.functions().front();
  Target target = program.targetOf(function);
  target.llvmRelease = release;
  return {describeAbi(function, target, code), target};
}

/// Such as `v0 v1` or `k9+16`: a word, and the shift within it.
std::string show(const std::vector<Piece>& pieces) {
  std::vector<std::string> names;
  names.reserve(pieces.size());
  for (const Piece& piece : pieces)
    names.push_back("svmk"[int(piece.location.kind)] + std::to_string(piece.location.index) +
                    (piece.shift != 0 ? "+" + std::to_string(piece.shift) : "") +
                    (isWidened(piece.filling) ? "f" : ""));
  return llvm::join(names, " ");
}

std::string show(const Abi& abi) {
  std::vector<std::string> arguments;
  arguments.reserve(abi.arguments.size());
  for (const ArgumentLayout& argument : abi.arguments)
    arguments.push_back(argument.pointee ? "&" + show({Piece{.location = *argument.pointee}})
                                         : show(argument.pieces));
  return llvm::join(arguments, ", ") + " -> " + (abi.resultPointer ? "memory" : show(abi.result));
}

TEST(Abi, PlacesArgumentsAndResults) {
  const struct {
    const char* head;
    const char* flags;
    const char* layout;
    unsigned release = 22;
  } cases[] = {
      {"i64 @f(i1, i48, <2 x i8>)", "-mcpu=gfx900", "v0, v1 v2, v3 v4 -> v0 v1"},
      {"half @f(<3 x half>)", "-mcpu=gfx900", "v0 v0+16 v1 -> v0"},
      {"half @f(<2 x half>)", "-mcpu=tahiti", "v0f v1f -> v0f"},
      {"half @f(<2 x half>)", "-mcpu=tahiti -global-isel", "v0 v1 -> v0"},
      {"half @f(<3 x half>)", "-mcpu=tahiti", "v0 v0+16 v1 -> v0", 23},
      {"bfloat @f(<2 x i16>)", "-mcpu=hawaii -global-isel", "v0 v0+16 -> v0", 23},
      {"amdgpu_vs bfloat @f()", "-mtriple=amdgcn -mcpu=hawaii", " -> s0", 23},
      {"amdgpu_vs <2 x bfloat> @f()", "-mtriple=amdgcn -mcpu=gfx900", " -> v0 v0+16", 23},
      {"void @f(bfloat)", "-mcpu=gfx900", "v0f -> ", 16},
      {"void @f(i32 inreg)", "-mcpu=gfx900", "s16 -> "},
      {"void @f(i32 inreg)", "-mcpu=gfx900", "s6 -> ", 19},
      {"void @f(i32 inreg)", "-mcpu=gfx900", "v0 -> ", 16},
      {"void @f(<5 x i32> inreg)", "-mcpu=gfx1100", "s0 s1 s2 s3 s16 -> "},
      {"void @f(i64 inreg) \"amdgpu-no-dispatch-ptr\"", "-mcpu=gfx900", "s4 s5 -> "},
      {"void @f(ptr addrspace(5) byval(i8), ptr addrspace(5) byval(i64) align 16)", "-mcpu=gfx900",
       "&m0, &m4 -> "},
      {"<33 x i32> @f(i32)", "-mcpu=gfx900", "v1 -> memory"},
      {"amdgpu_gfx void @f(i1, i32 inreg, i32)", "-mcpu=gfx900", "m0, s4, v0 -> "},
      {"amdgpu_vs {i32, float, double} @f(i32 inreg, float)", "-mtriple=amdgcn", "s0, v0 -> s0 v0 s1 s2"},
      {"amdgpu_vs void @f(i32 inreg)", "-mtriple=amdgcn-mesa-mesa3d", "s2 -> "},
      {"amdgpu_ps float @f(<2 x float> %a, float %b) { ret float %b }", "-mtriple=amdgcn", ", v0 -> v0"},
      {"amdgpu_ps float @f(<2 x float> %a, float %b) \"InitialPSInputAddr\"=\"1\" { ret float %b }",
       "-mtriple=amdgcn", "v0 v1, v2 -> v0"},
      {"amdgpu_kernel void @f(i8, i16, i64)", "-mtriple=amdgcn", "k9, k9+16, k11 k12 -> "},
      {"amdgpu_kernel void @f(i8, ptr addrspace(4) byref(i32) align 16)", "-mtriple=amdgcn--amdpal",
       "k0, &k4 -> "},
  };
  for (const auto& each : cases)
    EXPECT_EQ(show(describe(each.head, each.flags, each.release).abi), each.layout)
        << each.head << " " << each.flags;
}

TEST(Abi, KeepsV31ForTheWorkItemIds) {
  EXPECT_EQ(show(describe("void @f(<30 x i32>, i64)", "-mcpu=gfx900").abi.arguments[1].pieces), "v30 m0");
}

TEST(Abi, ReadsTheKernelDescriptor) {
  MachineFunction code;
  code.settings = {{".amdhsa_user_sgpr_private_segment_buffer", 1},
                   {".amdhsa_user_sgpr_kernarg_segment_ptr", 1},
                   {".amdhsa_user_sgpr_count", 8},
                   {".amdhsa_system_sgpr_workgroup_id_z", 1}};
  const Abi abi = describe("amdgpu_kernel void @f(i32)", "-mcpu=gfx900", 22, code).abi;
  const std::vector<std::pair<Special, Register>> expected = {
      {Special::ScratchDescriptor, {RegisterFile::Sgpr, 0, 4}},
      {Special::KernargPointer, {RegisterFile::Sgpr, 4, 2}},
      {Special::WorkGroupX, {RegisterFile::Sgpr, 8}},
      {Special::WorkGroupZ, {RegisterFile::Sgpr, 9}},
      {Special::WorkItemX, {RegisterFile::Vgpr, 0}}};
  EXPECT_EQ(abi.specials, expected);
  EXPECT_EQ(abi.mode, 0x3c0U) << "the assembler's default flushes f32 denormals";
}

TEST(Abi, ListsCalleeSavedRegistersByRelease) {
  const auto saved = [](unsigned release, RegisterFile file, unsigned index) {
    const Signature signature = describe("void @f()", "-mcpu=gfx90a", release);
    return isCalleeSaved(signature.abi, signature.target, {file, index});
  };
  EXPECT_TRUE(saved(22, RegisterFile::Sgpr, 39));
  EXPECT_FALSE(saved(22, RegisterFile::Sgpr, 40));
  EXPECT_TRUE(saved(19, RegisterFile::Sgpr, 40));
  EXPECT_TRUE(saved(22, RegisterFile::Vgpr, 47));
  EXPECT_FALSE(saved(22, RegisterFile::Vgpr, 48));
  EXPECT_TRUE(saved(22, RegisterFile::Agpr, 32));
  EXPECT_FALSE(saved(22, RegisterFile::Agpr, 31));
}

TEST(Abi, RefusesWhatItCannotLayOut) {
  EXPECT_THROW(describe("void @f(i32, ...)", "-mcpu=gfx900"), Unsupported);
  EXPECT_THROW(describe("void @f([100000 x i32])", "-mcpu=gfx900"), Unsupported);
  EXPECT_THROW(describe("amdgpu_kernel void @f()", "-mcpu=gfx900"), Unsupported);
}

} // namespace
} // namespace wavecheck
