; about: The offset does not fit the instruction, which cannot be encoded.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i8, ptr addrspace(1) %p, i32 4096
  %r = load  i32, ptr addrspace(1) %q, align 4
  ret i32 %r
}
