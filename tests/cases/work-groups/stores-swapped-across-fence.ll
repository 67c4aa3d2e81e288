; about: Two lanes' stores to one word change places, across a fence.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define amdgpu_kernel void @f(ptr addrspace(1) %a) #0 !reqd_work_group_size !0 {
 %t = call i32 @llvm.amdgcn.workitem.id.x()
 %u = xor i32 %t, 1
 %p = getelementptr i32, ptr addrspace(1) %a, i32 %u
 %q = getelementptr i32, ptr addrspace(1) %a, i32 %t
 store i32 0, ptr addrspace(1) %q
 fence syncscope("workgroup") release
 call void @llvm.amdgcn.s.barrier()
 fence syncscope("workgroup") acquire
 store i32 %t, ptr addrspace(1) %p
 ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "amdgpu-flat-work-group-size"="128,128" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 128, i32 1, i32 1}
