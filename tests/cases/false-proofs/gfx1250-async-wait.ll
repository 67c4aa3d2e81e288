; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: s_wait_asynccnt 0x0 => s_wait_asynccnt 0x1
; about: LDS is read while the copy to it is in flight

define i32 @f(ptr addrspace(1) %p, ptr addrspace(3) %l) {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  %v = load i32, ptr addrspace(3) %l
  ret i32 %v
}
