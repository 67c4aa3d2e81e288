; about: A variable is emitted with half of its bytes.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@g = protected addrspace(1) global [2 x i32] zeroinitializer
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
