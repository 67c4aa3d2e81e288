; about: The code cannot be loaded where the weak symbol is missing.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@w = extern_weak addrspace(1) global i32
define i1 @f() {
  %c = icmp eq ptr addrspace(1) @w, null
  ret i1 %c
}
