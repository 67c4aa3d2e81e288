; about: An atomicrmw is made by a load and a store.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x) {
  %v = atomicrmw or ptr addrspace(1) %p, i32 %x monotonic
  ret void
}
