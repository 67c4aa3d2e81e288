; about: llc checks a 64-bit flat atomic for a private pointer.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @f(ptr %p, i64 %x) {
  %v = atomicrmw add ptr %p, i64 %x monotonic
  ret i64 %v
}
