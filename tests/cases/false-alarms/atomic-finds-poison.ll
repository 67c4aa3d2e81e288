; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
; about: the atomic returns the poison that was stored, and its bits may be any

define i64 @f(i32 %a, i1 %c, ptr addrspace(1) %p) {
  %half = insertelement <2 x i32> poison, i32 %a, i32 0
  store <2 x i32> %half, ptr addrspace(1) %p
  br i1 %c, label %mend, label %use
mend:
  store volatile i64 5, ptr addrspace(1) %p
  br label %use
use:
  %old = atomicrmw add ptr addrspace(1) %p, i64 1 syncscope("workgroup-one-as") monotonic
  ret i64 %old
}
