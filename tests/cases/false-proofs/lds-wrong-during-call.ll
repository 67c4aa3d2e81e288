; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: ds_store_b32 v0, v1 => ds_store_b32 v0, v0
; about: the callee finds another value, which is overwritten afterwards

declare hidden void @g()

define void @f(ptr addrspace(3) %p, i32 %x) {
  store i32 %x, ptr addrspace(3) %p
  call void @g()
  store i32 0, ptr addrspace(3) %p
  ret void
}
