; about: A strictfp function takes the rounding mode to be the default.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f() strictfp {
  %r = call i32 @llvm.get.rounding() strictfp
  ret i32 %r
}
