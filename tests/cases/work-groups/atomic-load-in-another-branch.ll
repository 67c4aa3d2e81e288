; about: The compiler decides whether one lane's atomic load comes before another's exchange.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define amdgpu_kernel void @f(ptr addrspace(1) %o, ptr addrspace(1) %c) #0 !reqd_work_group_size !0 {
 %t = call i32 @llvm.amdgcn.workitem.id.x()
 %g = call i32 @llvm.amdgcn.workgroup.id.x()
 %i = add i32 %t, %g
 %r = getelementptr i32, ptr addrspace(1) %o, i32 %i
 switch i32 %t, label %e [i32 2, label %d  i32 1, label %b  i32 0, label %a]
a:
 %v1 = load atomic i32, ptr addrspace(1) %c monotonic, align 4
 store i32 %v1, ptr addrspace(1) %r
 br label %e
b:
 %w = atomicrmw xchg ptr addrspace(1) %c, i32 9 monotonic
 br label %e
d:
 store i32 3, ptr addrspace(1) %r
 br label %e
e:
 ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "amdgpu-flat-work-group-size"="128,128" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 128, i32 1, i32 1}
