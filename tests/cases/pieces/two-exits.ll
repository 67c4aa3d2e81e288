; about: A search that each lane ends at its own time, by one of two exits.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define i32 @f(ptr addrspace(1) %p, i32 %n, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %miss ]
  %at = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %i
  %v = load i32, ptr addrspace(1) %at
  %hit = icmp ult i32 %v, %wanted
  br i1 %hit, label %found, label %miss
miss:
  %next = add nuw nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %absent
found:
  %both = xor i32 %i, %v
  ret i32 %both
absent:
  ret i32 -1
}
