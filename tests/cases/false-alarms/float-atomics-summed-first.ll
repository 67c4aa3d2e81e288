; about: A wave's floats are summed before one atomic adds them, which may change only the lowest byte of a large total.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(3) %total, i32 %index) {
  %row = add nuw i32 %index, 4
  %near = shl i32 %row, 3
  %far = shl i32 %row, 4
  %first = inttoptr i32 %near to ptr addrspace(3)
  %second = inttoptr i32 %far to ptr addrspace(3)
  %ticket = atomicrmw fadd ptr addrspace(3) %first, float 42.0 seq_cst
  %unused = atomicrmw fadd ptr addrspace(3) %second, float 42.0 seq_cst
  %before = atomicrmw fadd ptr addrspace(3) %total, float %ticket seq_cst
  store float %before, ptr addrspace(1) %out
  ret void
}
