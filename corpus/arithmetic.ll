; Integer arithmetic, carries and divisions.

define i32 @multiply_add(i32 %a, i32 %b, i32 %c) {
  %product = mul i32 %a, %b
  %r = add i32 %product, %c
  ret i32 %r
}

define i64 @scalar_difference(i64 inreg %a, i64 inreg %b) {
  %r = sub i64 %a, %b
  ret i64 %r
}

define i16 @three_way_sum(i16 %a, i16 %b, i16 inreg %c) {
  %first = add i16 %a, %b
  %r = add i16 %first, %c
  ret i16 %r
}

define i32 @add_with_carry(i32 %a, i32 %b, i32 %c) {
  %low = add i32 %a, %b
  %wrapped = icmp ult i32 %low, %a
  %carry = zext i1 %wrapped to i32
  %r = add i32 %c, %carry
  ret i32 %r
}

define i32 @high_product(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %high = lshr i64 %product, 32
  %r = trunc i64 %high to i32
  ret i32 %r
}

define i32 @remainder_by_ten(i32 %a) {
  %r = srem i32 %a, 10
  ret i32 %r
}

define i16 @short_quotient(i16 %a, i16 %b) {
  %nonzero = or i16 %b, 1
  %r = udiv i16 %a, %nonzero
  ret i16 %r
}

define i128 @wide_sum(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}
