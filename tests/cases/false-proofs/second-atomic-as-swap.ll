; about: The second atomic swaps in what the first one found, and loses other waves' sums.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 %x, i32 inreg %u) {
  %o = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  %o2 = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %o
}
