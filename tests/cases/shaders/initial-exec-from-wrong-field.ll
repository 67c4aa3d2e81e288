; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: 0x70008 => 0x70009
; fault: the count is read from bit 9

define amdgpu_vs float @f(i32 inreg %n, float %a) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %n, i32 8)
  %r = fneg float %a
  ret float %r
}
