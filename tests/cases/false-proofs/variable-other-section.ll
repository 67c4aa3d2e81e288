; about: A variable is not in the section that the source names.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@v = protected addrspace(1) global i32 1234, section ".mine"
define i32 @f(i32 %y) {
  %x = load i32, ptr addrspace(1) @v
  store i32 %y, ptr addrspace(1) @v
  ret i32 %x
}
