; about: A counter is the same in all lanes inside the loop, and not after it.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1010 -global-isel

define i32 @f(i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp ult i32 %i, %limit
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
