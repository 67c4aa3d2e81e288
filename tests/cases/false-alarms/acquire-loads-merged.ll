; about: Two adjacent acquire loads of one address may read the same store.
; accept-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(3) %p) {
  %a = load atomic i32, ptr addrspace(3) %p syncscope("wavefront") acquire, align 4
  %b = load atomic i32, ptr addrspace(3) %p syncscope("wavefront") acquire, align 4
  %r = add i32 %a, %b
  ret i32 %r
}
