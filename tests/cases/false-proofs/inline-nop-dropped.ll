; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_nop 7 => ; dropped
; about: the author may need the cycles

define void @f() {
  call void asm sideeffect "s_nop 7", ""()
  ret void
}
