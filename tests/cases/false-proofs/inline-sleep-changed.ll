; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_sleep 3 => s_sleep 0
; about: a hint in inline assembly counts as its intrinsic does

define void @f() {
  call void asm sideeffect "s_sleep 3", ""()
  ret void
}
