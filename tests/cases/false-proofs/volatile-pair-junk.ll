; about: Two volatile words are first overwritten by one wide store.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x, i32 %y) {
  store volatile i32 %x, ptr addrspace(1) %p, align 8
  %q = getelementptr i32, ptr addrspace(1) %p, i64 1
  store volatile i32 %y, ptr addrspace(1) %q
  ret void
}
