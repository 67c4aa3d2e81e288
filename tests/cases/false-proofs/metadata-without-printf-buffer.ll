; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: hidden_printf_buffer => hidden_none
; about: the runtime does not fill in the pointer

define amdgpu_kernel void @f() {
  %i = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %a = getelementptr inbounds i8, ptr addrspace(4) %i, i32 72
  %p = load ptr addrspace(1), ptr addrspace(4) %a
  store i32 1, ptr addrspace(1) %p
  ret void
}

!llvm.printf.fmts = !{!0}
!0 = !{!"1:0:yes"}
