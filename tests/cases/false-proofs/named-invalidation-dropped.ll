; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: buffer_wbinvl1 => s_nop 0
; about: the load may find a stale line

define i32 @f(ptr addrspace(1) %p) {
  call void @llvm.amdgcn.buffer.wbinvl1()
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
