; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: scale_offset => offset:0
; about: the index is no longer multiplied by the size of the access

define i32 @f(ptr addrspace(1) inreg %p, i32 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %v = load i32, ptr addrspace(1) %q
  ret i32 %v
}
