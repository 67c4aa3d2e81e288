; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: 0x4d => 0x4c
; about: two readings of a clock differ, so what is made of their difference matters

define i32 @f(ptr addrspace(1) %p) {
  %a = call i64 @llvm.amdgcn.s.memtime()
  store volatile i32 1, ptr addrspace(1) %p
  %b = call i64 @llvm.amdgcn.s.memtime()
  %d = sub i64 %b, %a
  %t = trunc i64 %d to i32
  %r = mul i32 %t, 77
  ret i32 %r }
