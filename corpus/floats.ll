; Floating point: modifiers, fusing, conversions and denormal modes.

define float @fused(float %a, float %b, float %c) {
  %negated = fneg float %b
  %r = call float @llvm.fma.f32(float %a, float %negated, float %c)
  ret float %r
}

define half @maybe_fused(half %a, half %b, half %c) {
  %r = call half @llvm.fmuladd.f16(half %a, half %b, half %c)
  ret half %r
}

define float @flushed_sum(float %a, float %b, float %c) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %product = fmul float %a, %b
  %r = fadd float %product, %c
  ret float %r
}

define double @distance(double %a, double %b) {
  %difference = fsub double %a, %b
  %r = call double @llvm.fabs.f64(double %difference)
  ret double %r
}

define float @larger(float %a, float %b) {
  %r = call nnan float @llvm.maxnum.f32(float %a, float %b)
  ret float %r
}

define float @widened_sum(half %a, float %b) {
  %wide = fpext half %a to float
  %r = fadd float %wide, %b
  ret float %r
}

define float @from_byte(i32 %a) {
  %byte = and i32 %a, 255
  %r = uitofp i32 %byte to float
  ret float %r
}

define i32 @floor_to_integer(float %a) {
  %whole = call float @llvm.floor.f32(float %a)
  %r = fptosi float %whole to i32
  ret i32 %r
}

define float @choose_by_order(float %a, float %b, float %c, float %d) {
  %less = fcmp olt float %a, %b
  %r = select i1 %less, float %c, float %d
  ret float %r
}
