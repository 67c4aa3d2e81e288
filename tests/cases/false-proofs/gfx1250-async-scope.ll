; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit:  scope:SCOPE_DEV => 
; about: the copy may read a stale line of the cache

define void @f(ptr addrspace(1) %p, ptr addrspace(3) %l) {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 16, i32 16)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  ret void }
