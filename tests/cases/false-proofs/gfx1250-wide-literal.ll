; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: 0x123456789a => 0x133456789a
; about: the fault is in the upper word of a literal

define i64 @f(i64 %x) {
  %r = add i64 %x, 78187493530
  ret i64 %r
}
