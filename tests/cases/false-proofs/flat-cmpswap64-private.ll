; about: A 64-bit flat compare-and-swap has no check for a private pointer.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define void @f(ptr %p, i64 %new, i64 %old) {
  %v = cmpxchg ptr %p, i64 %old, i64 %new syncscope("wavefront") monotonic monotonic
  ret void
}
