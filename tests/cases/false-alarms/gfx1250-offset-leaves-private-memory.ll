; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250 -global-isel
; about: a pointer at the very end of the private addresses was taken along by its constant offset on one side only

define i32 @f(i64 %a) {
  %region = and i64 %a, 2047
  %edge = or i64 %region, u0x23fffffffffff800
  %base = inttoptr i64 %edge to ptr
  %at = getelementptr i32, ptr %base, i32 4095
  %v = load i32, ptr %at, align 1
  ret i32 %v
}
