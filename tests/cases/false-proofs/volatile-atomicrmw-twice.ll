; about: A volatile atomicrmw is made twice, with the effect of once.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x) {
  %v = atomicrmw volatile or ptr addrspace(1) %p, i32 %x monotonic
  ret void
}
