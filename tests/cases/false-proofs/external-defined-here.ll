; about: Another module's variable gets a private copy.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@v = external addrspace(1) global i32
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @v
}
