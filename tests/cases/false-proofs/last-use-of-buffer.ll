; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; edit: (buffer_load_b32[^[:cntrl:]]*) => \1 th:TH_LOAD_LU
; about: the intrinsic asks for no such policy

define i32 @f(ptr addrspace(8) inreg %r) {
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 0, i32 0, i32 0)
  ret i32 %v
}
