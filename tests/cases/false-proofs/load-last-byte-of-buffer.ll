; about: The descriptor around a pointer does not reach the last 32-bit offset.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i8 @f(ptr addrspace(1) inreg %p, i32 %i) {
  %z = zext i32 %i to i64
  %q = getelementptr i8, ptr addrspace(1) %p, i64 %z
  %x = load i8, ptr addrspace(1) %q
  ret i8 %x
}
