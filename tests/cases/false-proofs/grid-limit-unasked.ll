; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: ( +)\.max_flat_workgroup_size => \1.max_num_workgroups_x: 4\n\1.max_flat_workgroup_size
; about: the runtime would refuse launches that the source allows

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
