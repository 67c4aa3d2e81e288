; about: M0 is set too low for an LDS atomic on GFX7.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700
define i32 @f(ptr addrspace(3) %p) {
  %v = atomicrmw or ptr addrspace(3) %p, i32 0 monotonic
  ret i32 %v
}
