; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: (global_load_b32[^f]*ff) => \1 th:TH_LOAD_LU
; about: the cache may drop bytes that the caller still needs

define i32 @f(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
