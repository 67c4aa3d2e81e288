; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: s_setpc => s_not_b32 exec_lo, exec_lo\ns_cbranch_execz .Lend\ns_sendmsg sendmsg(MSG_INTERRUPT)\ns_waitcnt lgkmcnt(0)\n.Lend:\ns_not_b32 exec_lo, exec_lo\ns_setpc
; about: a wave that is not full sends the message twice

define void @f(i32 inreg %m) {
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %m)
  ret void
}
