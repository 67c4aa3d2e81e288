; about: Each iteration's atomic swaps in a sum of what its load found.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x, i32 inreg %n) {
e:
  br label %l
l:
  %i = phi i32 [0,%e],[%j,%l]
  %v = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %o = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  %j = add i32 %i, 1
  %c = icmp ne i32 %j, %n
  br i1 %c, label %l, label %z
z:
  ret void
}
