; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; edit: (amdhsa\.target:[^[:cntrl:]]*gfx90a) => \1:xnack+
; about: the metadata is not for this code

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
