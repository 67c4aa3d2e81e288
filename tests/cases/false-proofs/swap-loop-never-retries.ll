; about: A compare-and-swap loop gives up after one try, which one lane alone never has to.
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_cbranch_execnz [[:print:]]* => s_nop 0
define amdgpu_kernel void @f(ptr addrspace(1) %p, i64 %x) {
  %old = atomicrmw nand ptr addrspace(1) %p, i64 %x monotonic
  ret void
}
