; about: A volatile cmpxchg that changes nothing is not made.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(3) %p, i32 %x) {
  %v = cmpxchg volatile ptr addrspace(3) %p, i32 %x, i32 %x monotonic monotonic
  ret void
}
