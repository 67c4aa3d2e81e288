; about: The atomic is a load and a swap, where another branch has a load.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 %x, i32 inreg %u) {
  %c = icmp eq i32 %u, 0
  br i1 %c, label %a, label %b
a:
  %l = load i32, ptr addrspace(1) %p
  ret i32 %l
b:
  %o = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %o
}
