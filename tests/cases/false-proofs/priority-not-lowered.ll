; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_setprio 0 => s_nop 0
; about: the caller goes on at the raised priority

define void @f(ptr addrspace(1) %p, i32 inreg %x) {
  call void @llvm.amdgcn.s.setprio(i16 2)
  store i32 1, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.sleep(i32 3)
  call void @llvm.amdgcn.s.ttracedata(i32 %x)
  call void @llvm.amdgcn.s.setprio(i16 0)
  ret void
}
