; about: Two atomic loads of one place give each other's values.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p) {
  %a = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %b = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %r = sub i32 %b, %a
  ret i32 %r
}
