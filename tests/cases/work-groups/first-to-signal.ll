; about: Only the first wave to signal is told so; the code tells every wave.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="64,64" {
  %first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %v = select i1 %first, i32 7, i32 9
  store i32 %v, ptr addrspace(1) %q
  ret void
}
