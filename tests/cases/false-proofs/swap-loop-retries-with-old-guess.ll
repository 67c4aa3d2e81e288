; about: A compare-and-swap loop tries again with a part of its first guess, which one lane alone never has to.
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_mov_b32_e32 v3, v1 => s_nop 0
define amdgpu_kernel void @f(ptr addrspace(1) %p, i64 %x) {
  %old = atomicrmw nand ptr addrspace(1) %p, i64 %x monotonic
  ret void
}
