; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: frame_size_in_bytes: 0x24 => frame_size_in_bytes: 0
; about: the driver sizes the stack by this number

define amdgpu_gfx void @f(i32 %x) {
  %a = alloca [8 x i32], addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %a
  ret void
}
