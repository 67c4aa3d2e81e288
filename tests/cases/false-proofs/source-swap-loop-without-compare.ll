; about: The source's compare-and-swap loop swaps without comparing.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x) {
e:
  %l = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  br label %h
h:
  %g = phi i32 [%l,%e],[%r,%h]
  %n = mul i32 %g, %x
  %c = cmpxchg ptr addrspace(1) %p, i32 %g, i32 %n syncscope("agent") monotonic monotonic
  %r = extractvalue {i32,i1} %c, 0
  %k = extractvalue {i32,i1} %c, 1
  br i1 %k, label %z, label %h
z:
  ret void
}
