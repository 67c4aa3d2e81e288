; about: A result that the occupancy leaves no room for is stored through a pointer.
; right-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_gfx [65 x i32] @f(i32 %a) {
  %r = insertvalue [65 x i32] zeroinitializer, i32 %a, 37
  ret [65 x i32] %r
}
