; about: Half of the indices come from LDS that nothing wrote, where the two sides may differ.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

@l = internal addrspace(3) global [256 x i32] poison, align 4
define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,256" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(3) @l, i32 %id
  store i32 %id, ptr addrspace(3) %a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %o = xor i32 %id, 64
  %b = getelementptr i32, ptr addrspace(3) @l, i32 %o
  %v = load i32, ptr addrspace(3) %b
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %v
  store i32 %id, ptr addrspace(1) %q
  ret void
}
