; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_setpc => buffer_load_format_x v2, off, s[8:11], 0\ns_waitcnt vmcnt(0)\ns_setpc
; about: the descriptor is junk, so the load may fault

define void @f() {
  ret void
}
