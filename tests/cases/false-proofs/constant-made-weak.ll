; about: The linker may replace a constant that the source defines.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = hidden addrspace(1) constant [4 x i32] [i32 1, i32 2, i32 1, i32 4], align 16
define i32 @f(i32 %i) {
  %j = and i32 %i, 3
  %q = getelementptr inbounds i32, ptr addrspace(1) @t, i32 %j
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
