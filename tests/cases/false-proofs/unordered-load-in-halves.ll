; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_load_dword v0.*v_mul_lo => global_load_ushort v2, v[0:1], off\nglobal_load_ushort v3, v[0:1], off offset:2\ns_waitcnt vmcnt(0)\nv_lshl_or_b32 v0, v3, 16, v2\nv_mul_lo
; about: the halves may come from two stores

define i32 @f(ptr addrspace(1) %p) {
  %v = load atomic i32, ptr addrspace(1) %p unordered, align 4
  %w = mul i32 %v, %v
  ret i32 %w
}
