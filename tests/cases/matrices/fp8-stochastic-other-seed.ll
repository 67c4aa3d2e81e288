; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; edit: v0, v1 op_sel => v0, v0 op_sel

define i32 @f(float %a, i32 %seed, i32 %old) {
  %r = call i32 @llvm.amdgcn.cvt.sr.bf8.f32(float %a, i32 %seed, i32 %old, i32 2)
  ret i32 %r
}
