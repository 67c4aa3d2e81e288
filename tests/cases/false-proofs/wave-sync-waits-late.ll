; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit:  gds =>  gds\ns_nop 0
; about: the wait must be the very next instruction

define void @f(i32 %x) {
  call void @llvm.amdgcn.ds.gws.barrier(i32 %x, i32 0)
  ret void
}
