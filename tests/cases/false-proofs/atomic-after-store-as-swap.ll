; about: The atomic takes the store before it to be the latest.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x, i32 inreg %u) {
  store atomic i32 0, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %o2 = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret void
}
