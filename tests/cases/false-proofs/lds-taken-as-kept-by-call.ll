; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: v_sub_nc_u32_e32 v0, v0, v[0-9]+ => v_mov_b32 v0, 0
; about: the callee may write LDS between the two loads

declare hidden void @g()

define i32 @f(ptr addrspace(3) %p) {
  %old = load i32, ptr addrspace(3) %p
  call void @g()
  %new = load i32, ptr addrspace(3) %p
  %change = sub i32 %new, %old
  ret i32 %change
}
