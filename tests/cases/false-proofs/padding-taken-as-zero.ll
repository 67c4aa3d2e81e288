; about: The code reads a constant's padding, which is not zero.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = hidden addrspace(1) constant {i8, i32} {i8 1, i32 2}, align 4
define i32 @f() {
  %r = load volatile i8, ptr addrspace(1) @t
  %z = zext i8 %r to i32
  ret i32 %z
}
