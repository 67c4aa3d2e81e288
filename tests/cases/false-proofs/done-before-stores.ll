; about: A geometry shader says that it is done while its store is in flight.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_gs void @f(i32 inreg %m, <4 x i32> inreg %s, float %x) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %s, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %m)
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %m)
  ret void
}
