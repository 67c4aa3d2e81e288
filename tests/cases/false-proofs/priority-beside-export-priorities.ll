; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1150
; edit: s_setprio 3 => s_setprio 0
; about: the wave takes the lowest priority

define void @f() {
  call void @llvm.amdgcn.s.setprio(i16 3)
  ret void
}
