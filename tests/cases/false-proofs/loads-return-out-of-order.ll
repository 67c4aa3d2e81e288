; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: memory_ordered 1 => memory_ordered 0
; about: the waits count on loads and samples returning in order

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
