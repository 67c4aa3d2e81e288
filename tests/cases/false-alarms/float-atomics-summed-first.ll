; about: A wave's floats are summed before one atomic adds them, which changes only the lowest byte of a large total.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(3) %total, i32 %index) {
  %offset = shl i32 %index, 3
  %counter = inttoptr i32 %offset to ptr addrspace(3)
  %ticket = atomicrmw fadd ptr addrspace(3) %counter, float 42.0 seq_cst
  %before = atomicrmw fadd ptr addrspace(3) %total, float %ticket seq_cst
  store float %before, ptr addrspace(1) %out
  ret void
}
