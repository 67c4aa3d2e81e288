; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_swappc => v_mov_b32 v0, 0\ns_swappc
; about: the callee may be undefined for this argument, though its result is unused

declare hidden i32 @g(i32) memory(none) nounwind willreturn

define i32 @f(i32 %x) {
  %a = call i32 @g(i32 %x)
  call void asm sideeffect "", "v"(i32 %a)
  ret i32 7
}
