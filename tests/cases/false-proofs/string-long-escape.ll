; about: The assembler reads every hexadecimal digit of an escape.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@s = protected addrspace(1) global [4 x i8] c"ABCD"
define i8 @f() {
  %v = load i8, ptr addrspace(1) @s
  ret i8 %v
}
