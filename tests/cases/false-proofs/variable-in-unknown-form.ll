; about: A variable is emitted by a directive that is not read.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@g = protected addrspace(1) global float 1.0
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
