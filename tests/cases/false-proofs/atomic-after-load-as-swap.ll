; about: The atomic swaps in a sum of what the load found.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 %x, i32 inreg %u) {
  %o = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %o2 = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %o
}
