; about: One sum is fused where it gives an address, and not where it gives the result.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(float %x, float %y, float %z, ptr addrspace(1) inreg %b)  {
  %m = fmul contract float %x, %y
  %s = fadd contract float %m, %z
  %i = bitcast float %s to i32
  %c = icmp eq i32 %i, 1260207191
  %j = select i1 %c, i32 4, i32 0
  %p = getelementptr i8, ptr addrspace(1) %b, i32 %j
  store i32 1, ptr addrspace(1) %p
  %r = zext i1 %c to i32
  ret i32 %r
}
