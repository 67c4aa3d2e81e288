; about: No object runs into an aperture, so a copy may be made at offsets from one base.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr noalias %to, ptr noalias %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 40, i1 false)
  ret void
}
