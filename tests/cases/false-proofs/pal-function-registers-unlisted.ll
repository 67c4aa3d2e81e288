; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_setpc => v_mov_b32 v30, 0\ns_setpc
; about: the driver allocates registers by the metadata

define amdgpu_gfx void @f(i32 %x) {
  %a = alloca [8 x i32], addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %a
  ret void
}
