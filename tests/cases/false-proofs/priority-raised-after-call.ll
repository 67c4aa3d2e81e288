; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_setprio 3(.*)s_setprio 0 => \1s_setprio 3\ns_setprio 0
; about: the callee runs at the old priority

declare hidden void @g()

define void @f() {
  call void @llvm.amdgcn.s.setprio(i16 3)
  call void @g()
  call void @llvm.amdgcn.s.setprio(i16 0)
  ret void
}
