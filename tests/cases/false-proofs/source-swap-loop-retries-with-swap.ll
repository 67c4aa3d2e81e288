; about: For one argument, the second try of the source's loop swaps without comparing.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 %x, i32 inreg %n) {
e:
  %l = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  br label %h
h:
  %g = phi i32 [%l,%e],[%r,%h]
  %m = xor i32 %g, %x
  %c = cmpxchg ptr addrspace(1) %p, i32 %g, i32 %m syncscope("agent") monotonic monotonic
  %r = extractvalue {i32,i1} %c, 0
  %k = extractvalue {i32,i1} %c, 1
  br i1 %k, label %z, label %h
z:
  ret i32 %r
}
