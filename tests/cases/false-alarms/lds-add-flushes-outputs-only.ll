; about: ds_add_f32 flushes its result by a bit of its own.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
define float @f(ptr addrspace(3) %p, float %x) "denormal-fp-math-f32"="preserve-sign,ieee" {
  %v = atomicrmw fadd ptr addrspace(3) %p, float %x syncscope("wavefront") monotonic, align 4
  ret float %v
}
