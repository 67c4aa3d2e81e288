; Packed arithmetic and moves between elements.

define <2 x half> @swizzled_product(<2 x half> %a, <2 x half> %b) {
  %swapped = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %r = fmul <2 x half> %swapped, %b
  ret <2 x half> %r
}

define <2 x i16> @packed_shift(<2 x i16> %a, <2 x i16> %b) {
  %sum = add <2 x i16> %a, %b
  %r = lshr <2 x i16> %sum, <i16 3, i16 8>
  ret <2 x i16> %r
}

define <2 x float> @pair_sum(<2 x float> %a, <2 x float> inreg %b) {
  %r = fadd <2 x float> %a, %b
  ret <2 x float> %r
}

define i32 @interleave_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %mixed = shufflevector <4 x i8> %x, <4 x i8> %y, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %r = bitcast <4 x i8> %mixed to i32
  ret i32 %r
}

define i16 @computed_element(<4 x i16> %a, i32 %b) {
  %index = and i32 %b, 3
  %r = extractelement <4 x i16> %a, i32 %index
  ret i16 %r
}
