; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; edit: offset:1796 => offset:2820
; about: a pixel shader counts among the vertex shaders

define amdgpu_ps i32 @f(ptr addrspace(2) inreg %p) {
  %v = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) %p, i32 31, i32 0, i32 0, i1 false, i32 1, i1 true, i1 true)
  ret i32 %v
}
