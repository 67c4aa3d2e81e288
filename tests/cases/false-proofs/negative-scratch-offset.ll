; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -mattr=+enable-flat-scratch
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -mattr=+enable-flat-scratch
; edit: scratch_load_dword v0, v0, off => v_add_u32 v0, 4, v0\nscratch_load_dword v0, v0, off offset:-4
; about: this processor faults on a negative offset

define i32 @f(ptr addrspace(5) %p) {
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}
