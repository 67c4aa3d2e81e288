; about: The loop gives up on its thousandth try, which two tries do not show.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") monotonic
  ret void
}
