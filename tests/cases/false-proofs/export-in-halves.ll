; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: (exp mrt0[^[:cntrl:]]*) => s_mov_b32 vcc_lo, exec_lo\ns_and_b32 exec_lo, vcc_lo, 0xffff\ns_cbranch_execz .Lhigh\n\1\n.Lhigh:\ns_waitcnt expcnt(0)\ns_andn2_b32 exec_lo, vcc_lo, 0xffff\ns_cbranch_execz .Lend\n\1\n.Lend:
; about: each lane exports once, but the wave makes two last exports

define amdgpu_ps void @f(float %x) {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 true)
  ret void
}
