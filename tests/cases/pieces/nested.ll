; about: A uniform loop inside one that lanes leave at different times.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel

define void @f(ptr addrspace(1) %out, ptr addrspace(1) inreg %in, i32 %rows, i32 inreg %columns) {
entry:
  br label %row
row:
  %r = phi i32 [ 0, %entry ], [ %r.next, %store ]
  br label %column
column:
  %c = phi i32 [ 0, %row ], [ %c.next, %column ]
  %sum = phi float [ 0.0, %row ], [ %sum.next, %column ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i32 %c
  %v = load float, ptr addrspace(1) %from
  %weight = sitofp i32 %r to float
  %sum.next = call float @llvm.fma.f32(float %v, float %weight, float %sum)
  %c.next = add nuw nsw i32 %c, 1
  %c.more = icmp slt i32 %c.next, %columns
  br i1 %c.more, label %column, label %store
store:
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i32 %r
  store float %sum.next, ptr addrspace(1) %to
  %r.next = add nuw nsw i32 %r, 1
  %r.more = icmp slt i32 %r.next, %rows
  br i1 %r.more, label %row, label %exit
exit:
  ret void
}
