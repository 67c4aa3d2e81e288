; about: A load through a pointer with !align 16 may be widened to that block.
; accept-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %pp) {
  %p = load ptr addrspace(1), ptr addrspace(1) %pp, !align !0
  %q = getelementptr i8, ptr addrspace(1) %p, i64 8
  %a = load i32, ptr addrspace(1) %q
  ret i32 %a
}
!0 = !{i64 16}
