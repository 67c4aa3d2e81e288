; about: A value is loaded again after a barrier, through a pointer that is only invariant on a path that is not taken.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %r, ptr addrspace(1) %o, i32 %c) "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-lds-kernel-id" "amdgpu-no-flat-scratch-init" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" { e: %k = icmp eq ptr addrspace(1) %p, %r
br i1 %k, label %m, label %b
m: %t = call i32 @llvm.amdgcn.workitem.id.x()
%pp = getelementptr i32, ptr addrspace(1) %p, i32 %t
%rr = getelementptr i32, ptr addrspace(1) %r, i32 %t
%oo = getelementptr i32, ptr addrspace(1) %o, i32 %t
%x = load i32, ptr addrspace(1) %rr
store i32 7, ptr addrspace(1) %rr
fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
%y = load i32, ptr addrspace(1) %rr
%d = sub i32 %x, %y
store i32 %d, ptr addrspace(1) %oo
fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
%u = icmp eq i32 %c, 12345
br i1 %u, label %a, label %b
a: %z = load i32, ptr addrspace(1) %pp, !invariant.load !0
store i32 %z, ptr addrspace(1) %oo
br label %b
b: ret void }
!0 = !{}
