; about: A variable is emitted where it cannot be written.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@g = protected addrspace(1) global i32 7
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
