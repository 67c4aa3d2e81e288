; about: This processor ignores the offset of a flat instruction in global memory.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
define i32 @f(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i32 64
  %r = load  i32, ptr %q, align 4
  ret i32 %r
}
