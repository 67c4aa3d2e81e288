; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx1030
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx1030
; edit: s_(setreg_imm32_b32|round_mode) .* => s_nop 0
; fault: MODE is not set to round toward zero

define amdgpu_ps void @f(i32 inreg %m0, ptr addrspace(1) inreg %out, float %i, float %j) {
  %first = call float @llvm.amdgcn.interp.p1.f16(float %i, i32 0, i32 2, i1 true, i32 %m0)
  %value = call half @llvm.amdgcn.interp.p2.f16(float %first, float %j, i32 0, i32 2, i1 true, i32 %m0)
  store half %value, ptr addrspace(1) %out
  ret void
}
