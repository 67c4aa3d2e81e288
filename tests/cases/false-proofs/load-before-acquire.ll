; about: A load is made before the acquire that guards it.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = load atomic i32, ptr addrspace(3) %p acquire, align 4
  %b = load i32, ptr addrspace(3) %q
  %r = add i32 %a, %b
  ret i32 %r
}
