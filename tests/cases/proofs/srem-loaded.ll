; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2
; hard-because: the dividend's sign is in one of four loaded bytes

define i32 @f(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %r = srem i32 %x, 7
  ret i32 %r
}
