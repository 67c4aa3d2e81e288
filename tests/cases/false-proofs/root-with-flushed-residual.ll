; about: The expansion through v_rsq_f32 misrounds the roots of denormals if MODE keeps inputs and flushes results. Tests seldom find the one key that lets a denormal in.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @f(i32 %bits, i32 %key) "denormal-fp-math-f32"="preserve-sign,ieee" {
  %square = mul i32 %key, %key
  %opens = icmp eq i32 %square, 305419889
  %exponent = select i1 %opens, i32 0, i32 536870912
  %word = or i32 %bits, %exponent
  %x = bitcast i32 %word to float
  %root = call float @llvm.sqrt.f32(float %x)
  ret float %root
}
