; about: An external callee is given one alloca twice, in place of two.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @h(ptr addrspace(5), ptr addrspace(5))
define i32 @f(i32 %a) {
  %x = alloca i32, addrspace(5)
  %y = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %x
  store i32 %a, ptr addrspace(5) %y
  call void @h(ptr addrspace(5) %x, ptr addrspace(5) %y)
  %l = load i32, ptr addrspace(5) %y
  ret i32 %l
}
