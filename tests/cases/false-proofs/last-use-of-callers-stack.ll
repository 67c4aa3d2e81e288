; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: (scratch_load_b32 v0, v0, off) => \1 th:TH_LOAD_LU
; about: the caller may read its object again

define i32 @f(ptr addrspace(5) %p) {
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}
