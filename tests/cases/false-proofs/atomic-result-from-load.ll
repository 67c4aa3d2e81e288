; about: The old value comes from a load, and not from the atomic.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(3) %p, i32 %x) {
  %r = atomicrmw add ptr addrspace(3) %p, i32 %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  ret i32 %r
}
