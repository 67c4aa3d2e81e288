; about: With a count of 0 the first store is out of bounds, so it does not matter that the two allocas then overlap.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define i32 @f(i32 inreg %n, i32 %x) {
  %count = and i32 %n, 3
  %first = alloca i32, i32 %count, align 4, addrspace(5)
  %second = alloca i32, i32 %count, align 4, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %first
  store volatile i32 7, ptr addrspace(5) %second
  %r = load volatile i32, ptr addrspace(5) %first
  ret i32 %r
}
