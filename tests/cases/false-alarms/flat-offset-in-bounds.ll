; about: An offset within one object stays in its aperture.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define i32 @f(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i64 4
  %v = load i32, ptr %q
  ret i32 %v
}
