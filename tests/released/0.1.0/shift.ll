define i32 @f(i16 %a, i32 %b) {
  %top = ashr i16 %a, 8
  %wide = zext i16 %top to i32
  %r = add i32 %wide, %b
  ret i32 %r
}
