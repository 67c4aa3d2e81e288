; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; about: llc makes one call of the two

declare hidden i32 @g(i32) memory(none) nounwind willreturn

define i32 @f(i32 %a) {
  %x = call i32 @g(i32 %a)
  %y = call i32 @g(i32 %a)
  %r = add i32 %x, %y
  ret i32 %r
}
