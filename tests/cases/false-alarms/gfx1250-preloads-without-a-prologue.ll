; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; about: gfx1250 enters a kernel with preloaded arguments at its first instruction

define amdgpu_kernel void @f(ptr addrspace(1) inreg %p, i32 inreg %x, i32 %y) {
  %s = add i32 %x, %y
  store i32 %s, ptr addrspace(1) %p
  ret void
}
