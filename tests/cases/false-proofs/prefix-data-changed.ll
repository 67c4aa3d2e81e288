; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (\.long[[:space:]]*)77 => \178
; about: a caller may read the word before the function

define i32 @f() prefix i32 77 {
  ret i32 1
}
