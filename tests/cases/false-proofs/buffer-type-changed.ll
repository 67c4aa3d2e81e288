; about: The type in a descriptor is changed from that of a buffer.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps float @f(ptr addrspace(8) inreg %d, i32 %o) {
  %v = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %d, i32 %o, i32 0, i32 0)
  ret float %v
}
