; about: The third MFMA reads what the second wrote over a dead part of the first one's result.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
define i32 @f(float %a, float %b, <16 x float> %c, i32 %d, i32 %e, i32 %f) {
  %v0 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float %a, float %b, <16 x float> %c, i32 0, i32 0, i32 0)
  %v1 = call <4 x i32> @llvm.amdgcn.mfma.i32.4x4x4i8(i32 %d, i32 %e, <4 x i32> splat (i32 1), i32 0, i32 0, i32 0)
  %v2 = call <4 x i32> @llvm.amdgcn.mfma.i32.4x4x4i8(i32 %f, i32 %e, <4 x i32> %v1, i32 0, i32 0, i32 0)
  %v3 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v2)
  %v4 = shufflevector <16 x float> %v0, <16 x float> poison, <4 x i32> <i32 1, i32 8, i32 5, i32 2>
  %v5 = bitcast <4 x float> %v4 to <4 x i32>
  %v6 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v5)
  %v7 = sub i32 %v3, %v6
  ret i32 %v7
}
