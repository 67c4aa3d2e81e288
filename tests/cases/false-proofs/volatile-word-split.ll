; about: A volatile store of a word is made in two halves.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x) {
  %q = getelementptr inbounds i8, ptr addrspace(1) %p, i32 0
  store volatile i32 %x, ptr addrspace(1) %q
  ret void
}
