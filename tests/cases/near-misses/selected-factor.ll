; about: A product with one of two powers of two becomes ldexp.
; prove-with: llc-22 -mcpu=gfx1030
; refute-edit-with: llc-22 -mcpu=gfx1030
; edit: v2, 3, 1, => v2, 3, 2,
target triple = "amdgcn-amd-amdhsa"

define double @f(double %x, i32 %a) {
  %c = icmp eq i32 %a, 7
  %y = select i1 %c, double 2.0, double 8.0
  %r = fmul double %x, %y
  ret double %r
}
