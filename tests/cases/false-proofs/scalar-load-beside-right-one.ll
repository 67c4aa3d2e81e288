; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_load_dword (v[0-9]+), v[0-9]+, ([^[:cntrl:]]*) => s_load_dword s6, \2, 0x0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 \1, s6
; about: the scalar cache does not see the stores before the barrier

define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) noalias %out) {
  %far = getelementptr inbounds i32, ptr addrspace(1) %p, i32 1024
  %x = load i32, ptr addrspace(1) %far
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %t
  store i32 %x, ptr addrspace(1) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(1) %p
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %v, ptr addrspace(1) %to
  ret void
}
