; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; about: LLVM makes no wait for xcnt before it overwrites the address of an asynchronous copy

define i32 @f(ptr addrspace(1) %p, ptr addrspace(3) %l) {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 1024, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  %v = load i32, ptr addrspace(3) %l
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  ret i32 %v }
