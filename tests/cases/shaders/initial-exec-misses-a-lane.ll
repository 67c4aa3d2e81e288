; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: 0xfff => 0x7ff
; fault: lane 11 is not turned on

define amdgpu_vs float @f(float %a) {
  call void @llvm.amdgcn.init.exec(i64 4095)
  %r = fneg float %a
  ret float %r
}
