; about: The assembler takes the offset, and keeps only its low 12 bits.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(5) %p) {
  %q = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4096
  %r = load  i32, ptr addrspace(5) %q, align 4
  ret i32 %r
}
