; about: writelane writes its lane, active or not.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(i32 %x, i32 inreg %k) {
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 %k, i32 3, i32 %x)
  ret i32 %r
}
