; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: v_add_nc_u32_e32 v0, 16, v0([^v]*)v0, v0, off => \1v0, v0, off offset:16
; about: the pointer may be negative before its offset is added

define i32 @f(ptr addrspace(5) %p) {
  %q = getelementptr i8, ptr addrspace(5) %p, i32 16
  %v = load i32, ptr addrspace(5) %q
  ret i32 %v
}
