define half @f(float %a) {
  %v0 = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.upward")
  ret half %v0
}

declare half @llvm.fptrunc.round.f16.f32(float, metadata)
