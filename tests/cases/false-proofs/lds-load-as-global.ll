; about: LDS is read by global_load, through its flat address.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(3) %p) {
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}
