; about: A variable that is written lies in .data.rel.ro.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = hidden addrspace(1) global i32 7
define void @f(i32 %x) {
  store i32 %x, ptr addrspace(1) @t
  ret void
}
