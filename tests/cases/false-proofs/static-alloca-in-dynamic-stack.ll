; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: fixed_size 68(([^_]|_[^d]|_d[^y])*)_dynamic_stack 0 => fixed_size 16\1_dynamic_stack 1
; about: an alloca that follows other code still needs room in the fixed size

define amdgpu_kernel void @f(i32 %x) {
  %y = add i32 %x, 1
  %a = alloca [16 x i32], addrspace(5)
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 15
  store volatile i32 %y, ptr addrspace(5) %q
  ret void
}
