; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; edit: \.fill 48[^[:cntrl:]]* => ; dropped
; about: the prefetcher may run off the end of the mapping

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
