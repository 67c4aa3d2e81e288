; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_addc_u32 s1, s1, 0 => s_nop 0
; about: the wave's offset is added to the low word of the descriptor alone

define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %i, i32 %x) {
  %a = alloca [16 x i32], addrspace(5)
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 %x, ptr addrspace(5) %q
  %v = load volatile i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %p
  ret void
}
