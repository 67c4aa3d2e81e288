; about: Private memory has global addresses here, so a 64-bit flat atomic can reach it.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
define i64 @f(ptr addrspace(5) %a, i64 %b) {
  %v0 = atomicrmw add ptr addrspace(5) %a, i64 %b syncscope("workgroup") monotonic, align 8
  ret i64 %v0
}
