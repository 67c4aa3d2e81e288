; refute-twin-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; about: only lane 5 gives another operand, and only other lanes return a result

define float @f(float %a, float %b) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %odd = icmp eq i32 %lane, 5
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %b, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %e = extractelement <4 x float> %d, i32 1
  %r = select i1 %odd, float 0.0, float %e
  ret float %r
}

define float @twin(float %a, float %b) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %odd = icmp eq i32 %lane, 5
  %x = select i1 %odd, float 1.0, float %a
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x, float %b, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %e = extractelement <4 x float> %d, i32 1
  %r = select i1 %odd, float 0.0, float %e
  ret float %r
}
