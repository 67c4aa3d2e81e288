; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_load_dword v0(.*)v0, v0, v0 => global_load_dword v2, v[0:1], off\nglobal_load_dword v3\1v0, v2, v3
; about: in a race, the two factors may differ

define i32 @f(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p
  %u = freeze i32 %v
  %w = mul i32 %u, %u
  ret i32 %w
}
