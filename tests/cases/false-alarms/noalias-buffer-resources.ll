; about: Two buffer resources are noalias, so the second load may come before the first store.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(8) noalias %from, ptr addrspace(8) noalias %to) {
  %first = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %first, ptr addrspace(8) %to, i32 0, i32 0, i32 0)
  %second = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %second, ptr addrspace(8) %to, i32 4, i32 0, i32 0)
  ret void
}
