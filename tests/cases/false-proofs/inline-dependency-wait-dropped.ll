; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_waitcnt_depctr 0xfffe => ; dropped
; about: no value shows the wait

define void @f() {
  call void asm sideeffect "s_waitcnt_depctr 0xfffe", ""()
  ret void
}
