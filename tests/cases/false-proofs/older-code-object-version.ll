; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: code_object_version [56] => code_object_version 4
; about: the runtime would lay out the hidden arguments as the older version has them

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  store i32 %groups, ptr addrspace(1) %p
  ret void
}
