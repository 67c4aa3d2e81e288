; about: The private atomic becomes a flat one, which is not the instruction of the release before it.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
define i16 @f(ptr addrspace(1) %a, i8 %b, ptr addrspace(5) %c, i16 %d) {
  %v0 = atomicrmw max ptr addrspace(1) %a, i8 %b seq_cst, align 1
  %v1 = atomicrmw add ptr addrspace(5) %c, i16 %d acquire, align 2
  ret i16 %v1
}
