; about: An external callee is given an alloca at an address that lacks its alignment.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @h(ptr addrspace(5))
define void @f() {
  %x = alloca i32, align 16, addrspace(5)
  call void @h(ptr addrspace(5) %x)
  ret void
}
