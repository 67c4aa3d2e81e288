; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: s_setpc_b64 => s_mov_b32 s48, 0\ns_setpc_b64
; about: the next shader is given the wrong scratch memory

declare amdgpu_cs_chain void @g(i32 inreg, i32)
define amdgpu_cs_chain void @f(i32 inreg %s, i32 %v) {
  %w = add i32 %v, 5
  %t = add i32 %s, 7
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr @g, i32 -1, i32 inreg %t, i32 %w, i32 0)
  unreachable }
