; about: A releasing atomic that changes nothing has become a load, and the cache is not written back.
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
define i32 @f(ptr addrspace(1) %p) {
  %o = atomicrmw or ptr addrspace(1) %p, i32 0 syncscope("agent") release
  ret i32 %o
}
