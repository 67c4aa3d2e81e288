; about: The result comes from a load before the acquire. The one after it is unused.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %d, ptr addrspace(1) %f, i32 %x, i32 inreg %n) {
  %k = load atomic i32, ptr addrspace(1) %f syncscope("agent") acquire, align 4
  %v = load i32, ptr addrspace(1) %d
  %r = and i32 %v, %k
  ret i32 %r
}
