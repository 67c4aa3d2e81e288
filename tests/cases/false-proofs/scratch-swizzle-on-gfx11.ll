; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: v_add_nc_u32_e32 v1, s32, v0(.*)v1, v0, off offset:1 => v_mov_b32 v1, v0\1v1, v0, s32 offset:1
; about: GFX11 loses a carry out of the low two bits of the sum

define void @f(i32 %i) {
  %a = alloca [64 x i8], addrspace(5)
  %j = and i32 %i, 15
  %p = getelementptr inbounds i8, ptr addrspace(5) %a, i32 %j
  %q = getelementptr inbounds i8, ptr addrspace(5) %p, i32 1
  store volatile i8 1, ptr addrspace(5) %q
  ret void
}
