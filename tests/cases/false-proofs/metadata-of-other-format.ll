; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: 1:0:yes => 1:0:no
; about: the runtime prints other words

define amdgpu_kernel void @f() {
  %i = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %a = getelementptr inbounds i8, ptr addrspace(4) %i, i32 72
  %p = load ptr addrspace(1), ptr addrspace(4) %a
  store i32 1, ptr addrspace(1) %p
  ret void
}

!llvm.printf.fmts = !{!0}
!0 = !{!"1:0:yes"}
