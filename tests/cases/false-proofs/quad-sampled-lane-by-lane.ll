; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: (image_sample[^[:cntrl:]]*) => s_mov_b32 s12, exec_lo\ns_mov_b32 s13, 0x11111111\n.Lnext:\ns_and_b32 exec_lo, s12, s13\n\1\ns_waitcnt vmcnt(0)\ns_lshl_b32 s13, s13, 1\ns_bitcmp0_b32 s13, 4\ns_cbranch_scc1 .Lnext\ns_mov_b32 exec_lo, s12
; about: later lanes find results where they look for coordinates

define amdgpu_cs float @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %x) {
  %a = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  ret float %a
}
