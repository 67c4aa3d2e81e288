; about: Two lanes each store twice to one word, in no order.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define amdgpu_kernel void @f(ptr addrspace(1) %o, ptr addrspace(1) %c) #0 !reqd_work_group_size !0 {
 %t = call i32 @llvm.amdgcn.workitem.id.x()
 %g = call i32 @llvm.amdgcn.workgroup.id.x()
 %i = add i32 %t, %g
 %r = getelementptr i32, ptr addrspace(1) %o, i32 %i
 switch i32 %t, label %e [i32 2, label %d  i32 1, label %b  i32 0, label %a]
a:
 store i32 2, ptr addrspace(1) %c
 %x = load i32, ptr addrspace(1) %r
 store i32 %x, ptr addrspace(1) %c
 br label %e
b:
 store i32 3, ptr addrspace(1) %r
 br label %e
d:
 store i32 2, ptr addrspace(1) %c
 %y = load i32, ptr addrspace(1) %r
 %y2 = add i32 %y, 1
 store i32 %y2, ptr addrspace(1) %c
 br label %e
e:
 ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "amdgpu-flat-work-group-size"="128,128" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 128, i32 1, i32 1}
