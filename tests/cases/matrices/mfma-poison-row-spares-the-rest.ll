; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: (v_mfma[^,]*), ([^,]*), ([^,]*), => \1, \3, \3,

define <4 x float> @f(float %a, float %b) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %bits = shl nuw i32 %lane, 27
  %fits = icmp ne i32 %bits, 0
  %x = select i1 %fits, float %a, float 2.0
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %x, float %b, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  ret <4 x float> %d
}
