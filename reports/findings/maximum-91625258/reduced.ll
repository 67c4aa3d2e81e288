define float @f(float %a, float %b) {
  %v0 = call float @llvm.maxnum.f32(float %a, float 0x47EFFFFFE0000000)
  %v1 = call float @llvm.maximum.f32(float %v0, float %b)
  ret float %v1
}

declare float @llvm.maxnum.f32(float, float)

declare float @llvm.maximum.f32(float, float)
