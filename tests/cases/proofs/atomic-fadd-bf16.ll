; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 -O2
; hard-because: a loop on the whole word, shifted by the pointer's low bits, that rounds through f32 in integer code

define bfloat @f(ptr addrspace(1) %p, bfloat %x) {
  %r = atomicrmw fadd ptr addrspace(1) %p, bfloat %x seq_cst
  ret bfloat %r
}
