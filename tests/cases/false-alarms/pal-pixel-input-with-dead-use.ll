; about: A pixel shader's input that only dead code uses gets no register.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx803
define amdgpu_ps float @f(i32 %a, float %b) {
  %dead = add i32 %a, 1
  %unused = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %dead)
  ret float %b
}
