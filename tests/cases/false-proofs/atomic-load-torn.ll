; about: An atomic load of 64 bits is made in two pieces.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @f(ptr addrspace(3) %p) {
  %v = load atomic i64, ptr addrspace(3) %p monotonic, align 8
  ret i64 %v
}
