; about: An external variable is made another name for a different one.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@e = external hidden addrspace(1) global i32
@t = hidden addrspace(1) global i32 3
define i32 @f() {
  %r = load i32, ptr addrspace(1) @e
  store i32 1, ptr addrspace(1) @t
  ret i32 %r
}
