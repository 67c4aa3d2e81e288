; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; about: the oldest of three loads from one instruction may still be in flight

define i32 @f(ptr addrspace(1) %from, ptr addrspace(3) inreg noalias %tile) {
entry:
  br label %loop

loop:
  %to = phi ptr addrspace(3) [ %tile, %entry ], [ %next, %loop ]
  %left = phi i32 [ 3, %entry ], [ %fewer, %loop ]
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  %next = getelementptr i8, ptr addrspace(3) %to, i32 256
  %fewer = add i32 %left, -1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %loop, label %exit

exit:
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %lane
  %first = load i32, ptr addrspace(3) %own
  ret i32 %first
}
