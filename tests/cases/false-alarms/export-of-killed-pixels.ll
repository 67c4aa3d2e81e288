; about: The export moves behind the early exit, which only a wave of killed pixels takes.
; allowed-with: llc-23 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
define amdgpu_ps float @f(ptr addrspace(4) %a, float %b, float %c, i1 %d, float %e) {
  %v0 = load i64, ptr addrspace(4) %a, align 4
  %v1 = bitcast i64 %v0 to <2 x i32>
  %v2 = call i32 @llvm.vector.reduce.xor.v2i32(<2 x i32> %v1)
  %v3 = bitcast i32 %v2 to float
  call void @llvm.amdgcn.exp.f32(i32 2, i32 3, float %b, float 4.000000e+00, float %c, float %v3, i1 false, i1 false)
  call void @llvm.amdgcn.kill(i1 %d)
  ret float %e
}
