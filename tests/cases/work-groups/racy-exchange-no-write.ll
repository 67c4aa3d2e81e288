; about: A counter races, and the write of an exchange through LDS is missing.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

@l = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @f(ptr addrspace(1) %o, ptr addrspace(1) %c, i32 %x) #1 !reqd_work_group_size !1 {
 %t = call i32 @llvm.amdgcn.workitem.id.x()
 %u = xor i32 %t, 64
 %p = getelementptr i32, ptr addrspace(3) @l, i32 %u
 %q = getelementptr i32, ptr addrspace(3) @l, i32 %t
 %r = getelementptr i32, ptr addrspace(1) %o, i32 %t
 %y = add i32 %x, %t
 store i32 %y, ptr addrspace(3) %q
 fence syncscope("workgroup") release
 call void @llvm.amdgcn.s.barrier()
 fence syncscope("workgroup") acquire
 %v = load i32, ptr addrspace(3) %p
 store i32 %v, ptr addrspace(1) %r
 %n = load i32, ptr addrspace(1) %c
 %m = add i32 %n, 1
 store i32 %m, ptr addrspace(1) %c
 ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "amdgpu-flat-work-group-size"="128,128" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 128, i32 1, i32 1}
