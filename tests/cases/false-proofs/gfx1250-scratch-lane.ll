; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: , 20, => , 19,
; about: the lane's number is put in the wrong bits of a flat address

define ptr @f(ptr addrspace(5) %p) {
  %q = addrspacecast ptr addrspace(5) %p to ptr
  ret ptr %q
}
