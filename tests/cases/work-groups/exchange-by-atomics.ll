; about: Lanes exchange values by atomics on LDS, and one rare value is lost.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

@l = internal addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @f(ptr addrspace(1) %o, i32 %x) #0 !reqd_work_group_size !0 {
 %t = call i32 @llvm.amdgcn.workitem.id.x()
 %u = xor i32 %t, 1
 %p = getelementptr i32, ptr addrspace(3) @l, i32 %u
 %q = getelementptr i32, ptr addrspace(3) @l, i32 %t
 %r = getelementptr i32, ptr addrspace(1) %o, i32 %t
 %z = atomicrmw xchg ptr addrspace(3) %q, i32 %x syncscope("wavefront") monotonic
 %v = atomicrmw xchg ptr addrspace(3) %p, i32 0 syncscope("wavefront") monotonic
 store i32 %v, ptr addrspace(1) %r
 ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "amdgpu-flat-work-group-size"="128,128" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 128, i32 1, i32 1}
