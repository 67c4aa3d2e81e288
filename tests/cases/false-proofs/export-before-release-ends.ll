; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; edit: s_waitcnt_vscnt null, 0x0 => ; dropped
; about: the next stage may not find what was stored

define amdgpu_gs void @f(ptr addrspace(1) %p, float %x) {
  store float %x, ptr addrspace(1) %p
  fence syncscope("agent") release
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 false)
  ret void
}
