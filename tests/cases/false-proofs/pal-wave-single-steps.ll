; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: 0xe02f => 0xe06f
; about: the wave traps after each instruction

define amdgpu_cs float @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %x, ptr addrspace(1) %p) {
  %v = load float, ptr addrspace(1) %p
  %a = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float %x, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  %w = fmul float %v, %v
  %z = fadd float %w, %a
  ret float %z
}
