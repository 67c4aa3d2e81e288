; about: For one argument, the store is also made before the acquire.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %d, ptr addrspace(1) %f, i32 %x, i32 inreg %n) {
  %k = load atomic i32, ptr addrspace(1) %f syncscope("agent") acquire, align 4
  store i32 %x, ptr addrspace(1) %d
  ret i32 %k
}
