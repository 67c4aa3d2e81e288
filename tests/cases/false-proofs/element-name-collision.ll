; about: The code returns an element, and not the argument that is named like it.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(<2 x i32> %v, i32 %"v[0]") {
  ret i32 %"v[0]"
}
