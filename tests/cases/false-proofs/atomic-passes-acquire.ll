; about: On a rare path, an atomic comes before the acquire that guards it.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) inreg %p, i32 %x) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 64
  %g = load atomic i32, ptr addrspace(1) %q syncscope("agent") acquire, align 4
  %o = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %g
}
