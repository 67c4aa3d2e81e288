define i32 @f(i32 %a, i8 %b) {
  %num = and i32 %a, 16777215
  %den = zext i8 %b to i32
  %r = udiv i32 %num, %den
  ret i32 %r
}
