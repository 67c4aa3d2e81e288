; about: A flat pointer that the host passes points to global memory.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @f(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
