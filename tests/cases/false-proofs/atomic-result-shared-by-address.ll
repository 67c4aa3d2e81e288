; about: Lanes that share the address of an atomic are all given the first one's result.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
define i32 @f(ptr addrspace(1) %p, i32 inreg %n) {
  %o = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret i32 %o
}
