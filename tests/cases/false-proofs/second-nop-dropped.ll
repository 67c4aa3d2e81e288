; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_nop 5 => ; dropped
; about: the source asks for two

define void @f() {
  call void @llvm.amdgcn.s.nop(i16 5)
  call void @llvm.amdgcn.s.nop(i16 5)
  ret void
}
