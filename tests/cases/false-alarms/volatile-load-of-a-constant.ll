; about: A volatile load of constant data is made once.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@t = protected addrspace(4) constant i32 5
define i32 @f() {
  %v = load volatile i32, ptr addrspace(4) @t
  ret i32 %v
}
