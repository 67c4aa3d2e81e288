; about: The source keeps its sum in an alloca, and the machine in a register.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define i32 @f(i32 %a, i32 inreg %n) {
entry:
  %sum = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %sum
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr addrspace(5) %sum
  %new = call i32 @llvm.uadd.sat.i32(i32 %old, i32 %i)
  store i32 %new, ptr addrspace(5) %sum
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr addrspace(5) %sum
  ret i32 %r
}
