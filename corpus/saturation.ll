; Saturating arithmetic, minima, maxima and clamps.

define i32 @signed_sum(i32 %a, i32 %b) {
  %r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i8 @unsigned_difference(i8 %a, i8 %b) {
  %r = call i8 @llvm.usub.sat.i8(i8 %a, i8 %b)
  ret i8 %r
}

define <2 x i16> @packed_difference(<2 x i16> %a, <2 x i16> %b) {
  %r = call <2 x i16> @llvm.ssub.sat.v2i16(<2 x i16> %a, <2 x i16> %b)
  ret <2 x i16> %r
}

define i32 @clamp_to_byte(i32 %a) {
  %above = call i32 @llvm.smax.i32(i32 %a, i32 0)
  %r = call i32 @llvm.smin.i32(i32 %above, i32 255)
  ret i32 %r
}

define i64 @smaller(i64 %a, i64 %b) {
  %less = icmp ult i64 %a, %b
  %r = select i1 %less, i64 %a, i64 %b
  ret i64 %r
}

define i1 @sum_overflows(i32 %a, i32 %b) {
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}
