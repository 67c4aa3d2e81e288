; about: A word is taken to be invariant on a run in which the source does not load it.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %c) {
  %x = load i32, ptr addrspace(1) %p, align 8, !invariant.load !0
  store i32 %c, ptr addrspace(1) %q
  %t = icmp eq i32 %c, 77
  br i1 %t, label %a, label %b
a:
  %p1 = getelementptr i32, ptr addrspace(1) %p, i64 1
  %y = load i32, ptr addrspace(1) %p1, !invariant.load !0
  br label %b
b:
  %r = phi i32 [%y, %a], [0, %0]
  %s = xor i32 %r, %x
  ret i32 %s
}
!0 = !{}
