; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: ds_store_b32 v1, v0 offset:64(.*s_swappc_b64 s\[30:31\], s\[0:1\]) => \1\nv_mov_b32 v0, 64\nv_mov_b32 v1, 7\nds_store_b32 v0, v1\ns_waitcnt lgkmcnt(0)
; about: the callee does not see the store

declare void @g()

define void @f() {
  store i32 7, ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3))
  call void @g()
  ret void
}
