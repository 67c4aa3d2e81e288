; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_mov_b32 m0, s[0-9]+ => s_mov_b32 m0, 0
; about: the profiler is sent another word

define void @f(ptr addrspace(1) %p, i32 inreg %x) {
  call void @llvm.amdgcn.s.setprio(i16 2)
  store i32 1, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.sleep(i32 3)
  call void @llvm.amdgcn.s.ttracedata(i32 %x)
  call void @llvm.amdgcn.s.setprio(i16 0)
  ret void
}
