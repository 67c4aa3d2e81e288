; about: A wave's floats are summed before one atomic adds them, which may change only the lowest byte of a large total.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
define amdgpu_kernel void @f(ptr addrspace(3) %total) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next = add i32 %id, 1
  %term = uitofp i32 %next to float
  %before = atomicrmw fadd ptr addrspace(3) %total, float %term seq_cst
  ret void
}
