; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: (s_sendmsg[^[:cntrl:]]*)(.*s_swappc[^[:cntrl:]]*) => \2\ns_mov_b32 m0, 0\n\1\ns_waitcnt lgkmcnt(0)
; about: the callee may wait for the answer

declare hidden void @g()

define void @f() {
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 0)
  call void @g()
  ret void
}
