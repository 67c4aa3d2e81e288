#pragma once

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

namespace wavecheck {

/// A test with a folder of its own, whose name has the characters that scripts trip over.
class InScratchFolder : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<64> made;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory(prefix, made));
    scratch = made.str();
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(scratch)); }

  const char* prefix = "wavecheck's tést";
  std::string scratch;
};

/// LLVM 22 rounds this twice, on every processor without a bfloat FMA.
constexpr const char* miscompiled = R"(define bfloat @f(bfloat %a, bfloat %b, bfloat %c) {
  %r = call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)
  ret bfloat %r
}
)";

} // namespace wavecheck
