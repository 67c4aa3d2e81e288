; about: A byte-aligned load is made by one instruction, without the unaligned access mode.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p, align 1
  ret i32 %v
}
