; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; edit: permlane32_swap => permlane16_swap

define { i32, i32 } @f(i32 %a, i32 %b) {
  %r = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %a, i32 %b, i1 false, i1 false)
  ret { i32, i32 } %r
}
