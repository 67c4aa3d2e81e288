; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: v_cvt_pk_fp8 => v_cvt_pk_bf8

define i32 @f(float %a, float %b, float %c, float %d) {
  %low = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %a, float %b, i32 poison, i1 false)
  %both = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %c, float %d, i32 %low, i1 true)
  ret i32 %both
}
