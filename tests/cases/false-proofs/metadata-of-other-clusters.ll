; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: (cluster_dims:[^2]*)2 => \14
; about: the runtime would launch larger clusters

define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-cluster-dims"="2,2,1" {
  store i32 1, ptr addrspace(1) %p
  ret void
}
