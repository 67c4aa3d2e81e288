; about: Each lane may freeze a poison condition to a value of its own.
; accept-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @f(i32 %x) {
  %f = freeze i1 poison
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 %f)
  ret i64 %b
}
