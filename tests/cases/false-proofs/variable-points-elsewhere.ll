; about: An address in a variable is emitted with another offset.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@h = external addrspace(1) global [4 x i32]
@g = protected addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @h, i64 4)
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
