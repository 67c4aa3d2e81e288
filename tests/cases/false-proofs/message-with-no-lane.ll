; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; edit: s_cbranch_execz .LBB0_2 => s_nop 0
; about: the message is sent even if no lane takes its branch

define amdgpu_gs void @f(i32 inreg %m, i32 %x) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %a, label %b
a:
  call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %m)
  br label %b
b:
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %m)
  ret void }
