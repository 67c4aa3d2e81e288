; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_swappc[^[:cntrl:]]* => ; dropped
; about: the callee need not return

declare hidden i32 @g(i32) memory(none) nounwind

define i32 @f(i32 %x) {
  %a = call i32 @g(i32 %x)
  ret i32 7
}
