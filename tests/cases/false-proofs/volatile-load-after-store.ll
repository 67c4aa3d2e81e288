; about: A conditional volatile load is made on every path, at an address that is stored to.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i1 %c) {
entry:
  store i32 0, ptr addrspace(1) %p
  br i1 %c, label %a, label %b
a:
  %v = load volatile i32, ptr addrspace(1) %p
  br label %b
b:
  ret i32 0
}
