; about: A load lies far beyond the constant table that the source reads.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = protected addrspace(4) constant i32 5
define i32 @f() {
  %v = load i32, ptr addrspace(4) @t
  ret i32 %v
}
