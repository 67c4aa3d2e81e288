; about: The scratch descriptor is changed for one store, and put back.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(5) %p, i32 %x) {
  store i32 %x, ptr addrspace(5) %p
  ret void
}
