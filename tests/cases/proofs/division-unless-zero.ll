; about: The expansion is wrong for a zero divisor, where its result is not used. Two quotients share a reciprocal.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-23 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

define i32 @f(i32 %a, i32 %b, i32 %c) {
entry:
  %zero = icmp eq i32 %b, 0
  br i1 %zero, label %done, label %divide
divide:
  %q = udiv i32 %a, %b
  %sum = add i32 %q, %c
  %again = udiv i32 %sum, %b
  %product = mul i32 %again, %q
  br label %done
done:
  %r = phi i32 [ 7, %entry ], [ %product, %divide ]
  ret i32 %r
}
