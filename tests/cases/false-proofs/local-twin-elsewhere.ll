; about: The symbol that binds within the file is not at the variable's start.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = hidden addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
define i32 @f(i32 %i) {
  %q = getelementptr inbounds i32, ptr addrspace(1) @t, i32 %i
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
