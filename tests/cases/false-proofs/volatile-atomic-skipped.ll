; about: On a rare path, one of two volatile atomics is left out.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x) {
  %a = atomicrmw volatile or ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  %b = atomicrmw volatile or ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}
!0 = !{}
