; about: A wide load of its neighbour reads a volatile word again.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p) {
  %x = load volatile i32, ptr addrspace(1) %p, align 8
  %q = getelementptr i32, ptr addrspace(1) %p, i64 1
  %y = load i32, ptr addrspace(1) %q
  %r = add i32 %x, %y
  ret i32 %r
}
