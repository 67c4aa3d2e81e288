; about: A volatile store to LDS is made after the volatile atomic that follows it.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 %x) {
  store volatile i32 %x, ptr addrspace(3) %l
  %v = atomicrmw volatile add ptr addrspace(1) %p, i32 %x syncscope("wavefront") monotonic
  ret void
}
