; about: Each iteration calls an unknown function, which may change what the next one loads.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

declare hidden i32 @step(i32)

define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr addrspace(1) %p
  %given = add i32 %v, %i
  %r = call i32 @step(i32 %given)
  store i32 %r, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
