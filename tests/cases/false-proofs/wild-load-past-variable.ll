; about: A load lies far beyond the variable that the source reads.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@g = external protected addrspace(1) global i32
define i32 @f() {
  %v = load i32, ptr addrspace(1) @g
  ret i32 %v
}
