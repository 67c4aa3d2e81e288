; about: The function is less aligned than the source says.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @f() align 64 {
  %a = ptrtoint ptr @f to i64
  %r = and i64 %a, 63
  ret i64 %r
}
