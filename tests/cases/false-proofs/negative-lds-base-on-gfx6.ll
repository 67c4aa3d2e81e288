; prove-with: llc-22 -mtriple=amdgcn-- -mcpu=gfx600
; unproved-edit-with: llc-22 -mtriple=amdgcn-- -mcpu=gfx600
; edit: v_add_i32_e32 v0, vcc, 16, v0(.*ds_read_b32 )v0, v0 => \1v0, v0 offset:16
; about: GFX6 checks the range of an LDS address before it adds the offset

define i32 @f(ptr addrspace(3) %p) {
  %q = getelementptr i8, ptr addrspace(3) %p, i32 16
  %v = load i32, ptr addrspace(3) %q
  ret i32 %v
}
