#include "tests/cli/harness.h"

namespace wavecheck {
namespace {

using testing::HasSubstr;

class Claims : public EndToEnd {
protected:
  Finished recheck() const {
    return execute({WAVECHECK_SOURCE_DIR "/scripts/recheck-claims", "--seconds=120", path("claims")});
  }
};

TEST_F(Claims, OfARightProofPassAnAudit) {
  const Words command{"verify", "-mcpu=gfx900", "--json",
                      WAVECHECK_SOURCE_DIR "/tests/cases/proofs/sadd-sat-i128.ll"};
  const Finished audited = wavecheck(command + Words{"--audit"});
  EXPECT_EQ(audited.code, 0);
  EXPECT_THAT(audited.column("verdict"), testing::ElementsAre("proved"));
}

TEST_F(Claims, OfProofsAreConfirmedByAnotherSolver) {
  Finished run = wavecheck({"verify", "-mcpu=gfx900", "--dump-claims", path("claims")}, R"(
    define i64 @"wide/abs"(i64 %a) {
      %r = call i64 @llvm.abs.i64(i64 %a, i1 false)
      ret i64 %r
    }
    define half @twice(half %a) {
      %r = fmul half %a, 2.0
      ret half %r
    }
    define void @unknown() {
      call void asm sideeffect "s_sethalt 1", ""()
      ret void
    })");
  ASSERT_THAT(run.output, HasSubstr("2 proved, 1 unsupported"));
  Finished checked = recheck();
  EXPECT_THAT(checked.output, HasSubstr("2 proofs: 2 confirmed")) << checked.errors;
  EXPECT_EQ(checked.code, 0);
}

TEST_F(Claims, AreWrittenForAProofByInduction) {
  Finished run = wavecheck({"verify", "-mcpu=gfx900", "--dump-claims", path("claims")}, R"(
    define i32 @f(i32 inreg %n) {
      br label %loop
    loop:
      %i = phi i32 [ %n, %0 ], [ %next, %loop ]
      %next = mul i32 %i, 3
      %more = icmp ugt i32 %next, 100
      br i1 %more, label %loop, label %done
    done:
      ret i32 %next
    })");
  ASSERT_THAT(run.output, HasSubstr("1 proved"));
  const Finished checked = recheck();
  EXPECT_EQ(checked.code, 0);
  EXPECT_THAT(checked.output, testing::AnyOf(HasSubstr("1 confirmed"), HasSubstr("1 relaxed")));
}

TEST_F(Claims, ThatAreFalseAreRefuted) {
  wavecheck({"verify", "-mcpu=gfx900", "--dump-claims", path("claims")},
            "define i32 @f(i32 %a) {\n %r = mul i32 %a, 5\n ret i32 %r\n}");
  ASSERT_EQ(recheck().code, 0);
  // As if the code had subtracted where it should add.
  paste("sed -i s/bvadd/bvsub/ '" + path("claims") + "'/*");
  Finished checked = recheck();
  EXPECT_THAT(checked.output, HasSubstr("1 refuted"));
  EXPECT_EQ(checked.code, 1);
}

TEST_F(Claims, ThatAreMissingOrDamagedAreAnError) {
  makeFolder(path("claims"));
  EXPECT_EQ(recheck().code, 2);
  for (const char* text : {"", "; f: proved\n(assert"}) {
    write("claims/f.smt2", text);
    EXPECT_EQ(recheck().code, 2) << text;
  }
}

} // namespace
} // namespace wavecheck
