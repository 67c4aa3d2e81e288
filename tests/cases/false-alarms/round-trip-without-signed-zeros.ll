; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; about: the attribute frees the sign of a conversion's zero too, so the round trip may become a truncation

define half @f(half %a) "no-signed-zeros-fp-math"="true" {
  %whole = fptosi half %a to i64
  %r = sitofp i64 %whole to half
  ret half %r
}
