; about: The high word of the program counter is left out of an address.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@g = external protected addrspace(1) global i32
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
