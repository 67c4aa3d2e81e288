; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_setpc => s_mov_b32 s1, exec_lo\ns_mov_b32 exec_lo, 0\ns_sendmsg_rtn_b32 s2, sendmsg(MSG_RTN_SAVE_WAVE)\ns_waitcnt lgkmcnt(0)\ns_mov_b32 exec_lo, s1\ns_setpc
; about: the message is sent whatever EXEC is

define void @f() {
  ret void
}
