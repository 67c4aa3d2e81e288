; about: A misaligned store through a fat pointer is split into bytes.
; right-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define void @f(ptr addrspace(7) inreg %p, i32 %x) {
  store i32 %x, ptr addrspace(7) %p, align 1
  ret void
}
