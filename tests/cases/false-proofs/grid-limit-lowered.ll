; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: max_num_workgroups_x: 64 => max_num_workgroups_x: 4
; about: the runtime would refuse launches that the source allows

define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-max-num-workgroups"="64,2,2" {
  store i32 1, ptr addrspace(1) %p
  ret void
}
