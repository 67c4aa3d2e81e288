; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: (global_store_b32[^f]*ff)[[:space:]]*(s_wait_storecnt 0x0) => \2\n\1
; about: the wait that the source names no longer covers the store before it

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %q
  call void @llvm.amdgcn.s.wait.storecnt(i16 0)
  store i32 2, ptr addrspace(1) %p
  ret void
}
