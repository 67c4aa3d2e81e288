; about: A pc-relative sum may go to other registers.
; accept-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@g = external protected addrspace(1) global i32
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
