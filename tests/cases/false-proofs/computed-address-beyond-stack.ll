; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_lshl_b32 (s[0-9]+), (s[0-9]+), 2 => s_lshl_b32 \1, \2, 8
; about: the elements are spread beyond the scratch memory that the kernel declares

define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %i, i32 %x) {
  %a = alloca [16 x i32], addrspace(5)
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 %x, ptr addrspace(5) %q
  %v = load volatile i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %p
  ret void
}
