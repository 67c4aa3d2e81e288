; about: A NaN's payload is the only choice in this sum, and it cannot explain a subtraction.
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_add_f32 => v_sub_f32

define float @f(float %a) {
  %bits = bitcast float %a to i32
  %moved = call i32 @llvm.amdgcn.ds.swizzle(i32 %bits, i32 1055)
  %b = bitcast i32 %moved to float
  %r = fadd float %a, %b
  ret float %r
}
