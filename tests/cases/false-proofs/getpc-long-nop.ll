; about: The no-op after s_getpc takes two words, and the offsets allow for one.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
@g = protected addrspace(1) global i32 5
define i32 @f() {
  %v = load i32, ptr addrspace(1) @g
  ret i32 %v
}
