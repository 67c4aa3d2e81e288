; about: Each phase of a loop hands values to other work-items through two LDS variables, between barriers.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201

@left = internal addrspace(3) global [128 x i32] poison, align 4
@right = internal addrspace(3) global [128 x i32] poison, align 4

define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %tiles) "amdgpu-flat-work-group-size"="128,128" !reqd_work_group_size !0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %id, 127
  %left.mine = getelementptr inbounds i32, ptr addrspace(3) @left, i32 %id
  %right.mine = getelementptr inbounds i32, ptr addrspace(3) @right, i32 %id
  %left.theirs = getelementptr inbounds i32, ptr addrspace(3) @left, i32 %other
  %right.theirs = getelementptr inbounds i32, ptr addrspace(3) @right, i32 %other
  br label %tile
tile:
  %t = phi i32 [ 0, %entry ], [ %t.next, %tile ]
  %sum = phi i32 [ 1, %entry ], [ %sum.next, %tile ]
  %start = shl nuw nsw i32 %t, 7
  %index = add nuw nsw i32 %start, %id
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %v = load i32, ptr addrspace(1) %from
  store i32 %v, ptr addrspace(3) %left.mine
  store i32 %sum, ptr addrspace(3) %right.mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a = load i32, ptr addrspace(3) %left.theirs
  %b = load i32, ptr addrspace(3) %right.theirs
  %sum.next = call i32 @llvm.ssub.sat.i32(i32 %a, i32 %b)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %t.next = add nuw nsw i32 %t, 1
  %more = icmp slt i32 %t.next, %tiles
  br i1 %more, label %tile, label %exit
exit:
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum.next, ptr addrspace(1) %to
  ret void
}

!0 = !{i32 128, i32 1, i32 1}
