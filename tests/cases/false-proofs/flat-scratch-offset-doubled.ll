; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -mattr=+enable-flat-scratch
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -mattr=+enable-flat-scratch
; edit: s_add_u32 (s[0-9]+), s[0-9]+, (s[0-9]+) => s_lshl1_add_u32 \1, \2, \1
; about: FLAT_SCRATCH leads into another wave's stack

define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %i, i32 %x) {
  %a = alloca [16 x i32], addrspace(5)
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 %x, ptr addrspace(5) %q
  %v = load volatile i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %p
  ret void
}
