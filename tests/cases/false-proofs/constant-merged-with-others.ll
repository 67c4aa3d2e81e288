; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: \.rodata,"a",@progbits => .rodata.cst4,"aM",@progbits,4
; about: its address may be that of another constant

@v = internal addrspace(4) constant i32 5

define ptr addrspace(4) @f() {
  ret ptr addrspace(4) @v
}
