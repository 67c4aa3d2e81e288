; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -O2
; hard-because: the choices for denormals and signalling NaNs must be learnt from lanes that share an address

define float @f(ptr addrspace(3) %p, float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = atomicrmw fmin ptr addrspace(3) %p, float %x monotonic
  ret float %r
}
