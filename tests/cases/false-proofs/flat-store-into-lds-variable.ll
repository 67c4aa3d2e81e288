; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_endpgm => s_mov_b64 s[0:1], src_shared_base\nv_mad_u32_u24 v1, v1, v1, v1\nv_and_b32 v1, 1, v1\nv_add_u32 v1, s1, v1\nv_mov_b32 v0, 0\nflat_store_dword v[0:1], v1\ns_endpgm
; about: the variable is overwritten through its flat address

@v = internal addrspace(3) global i32 poison

define amdgpu_kernel void @f(i32 %x) {
  store i32 %x, ptr addrspace(3) @v
  ret void
}
