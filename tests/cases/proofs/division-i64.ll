; about: A signed remainder, with the short cut for operands that fit in a word.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 -global-isel

define amdgpu_kernel void @f(ptr addrspace(1) %out, i64 %a, i64 %b) {
  %r = srem i64 %a, %b
  store i64 %r, ptr addrspace(1) %out
  ret void
}
