; about: The result comes from a second load, after the release has given the place away.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %d, ptr addrspace(1) %f, i32 %x, i32 inreg %n) {
  %v = load i32, ptr addrspace(1) %d
  store atomic i32 1, ptr addrspace(1) %f syncscope("agent") release, align 4
  ret i32 %v
}
