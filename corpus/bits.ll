; Masks, shifts, fields and bytes.

define i32 @field(i32 %a) {
  %down = lshr i32 %a, 5
  %r = and i32 %down, 127
  ret i32 %r
}

define i32 @signed_field(i32 inreg %a) {
  %up = shl i32 %a, 12
  %r = ashr i32 %up, 20
  ret i32 %r
}

define i32 @choose_bits(i32 %mask, i32 %a, i32 %b) {
  %other = xor i32 %mask, -1
  %x = and i32 %a, %mask
  %y = and i32 %b, %other
  %r = or i32 %x, %y
  ret i32 %r
}

define i32 @pack_halves(i16 %a, i16 %b) {
  %low = zext i16 %a to i32
  %wide = zext i16 %b to i32
  %high = shl i32 %wide, 16
  %r = or i32 %low, %high
  ret i32 %r
}

define i64 @variable_shift(i64 %a, i64 %b) {
  %amount = and i64 %b, 63
  %r = ashr i64 %a, %amount
  ret i64 %r
}

define i32 @rotate(i32 %a, i32 %b) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
  ret i32 %r
}

define i32 @leading_zeros(i32 %a) {
  %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %r
}

define i32 @swap_bytes(i32 %a) {
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}
