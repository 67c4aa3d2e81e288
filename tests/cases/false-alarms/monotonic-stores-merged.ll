; about: Of two adjacent monotonic stores to one address, the second is enough.
; accept-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(3) %p, i32 %x) {
  store atomic i32 0, ptr addrspace(3) %p monotonic, align 4
  store atomic i32 %x, ptr addrspace(3) %p monotonic, align 4
  ret void
}
