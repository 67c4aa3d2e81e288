; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: global_store_b32 v\[40:41\], v2, off => s_nop 0
; about: a callee that only reads global memory still sees the first store

declare hidden void @g() memory(read, inaccessiblemem: readwrite)

define void @f(ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  call void @g()
  store i32 0, ptr addrspace(1) %p
  ret void
}
