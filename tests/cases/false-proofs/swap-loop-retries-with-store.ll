; about: For one argument, the second try is a plain store.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 %x, i32 inreg %n, ptr addrspace(1) %q) {
  %o = atomicrmw nand ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %o
}
