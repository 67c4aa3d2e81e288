; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_add_u32_e32 v1, -1, => v_add_u32_e32 v1, -2,
; fault: the recursive call is given n - 2

define hidden i32 @f(i32 %n) {
entry:
  %c = icmp eq i32 %n, 0
  br i1 %c, label %end, label %again
again:
  %m = sub i32 %n, 1
  %v = call i32 @f(i32 %m)
  %w = mul i32 %v, %n
  br label %end
end:
  %r = phi i32 [ 1, %entry ], [ %w, %again ]
  ret i32 %r
}
