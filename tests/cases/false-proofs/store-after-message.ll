; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; edit: (global_store_dword[^[:cntrl:]]*)(.*GS_OP_NOP.) => s_nop 0\2\n\1
; about: the next stage is told before the vertex is stored

define amdgpu_gs void @f(i32 inreg %m, ptr addrspace(1) %p, float %x) {
  store float %x, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %m)
  ret void
}
