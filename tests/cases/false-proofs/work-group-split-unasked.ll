; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; edit: s_barrier(.*)tg_split 0 => s_barrier\nbuffer_wbinvl1_vol\1tg_split 1
; about: waves on two compute units share no LDS

@tile = internal addrspace(3) global [1024 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) @tile
  %to = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %t
  store i32 %v, ptr addrspace(1) %to
  ret void
}
