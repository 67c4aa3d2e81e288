; Divergent and uniform branches, and loops.

define i32 @either_side(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %then, label %else
then:
  %product = mul i32 %a, %b
  br label %join
else:
  %mixed = xor i32 %a, 85
  br label %join
join:
  %r = phi i32 [ %product, %then ], [ %mixed, %else ]
  ret i32 %r
}

define float @uniform_skip(i32 inreg %flag, float %a) {
entry:
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %then, label %join
then:
  %scaled = fmul float %a, 3.0
  br label %join
join:
  %r = phi float [ %scaled, %then ], [ %a, %entry ]
  ret float %r
}

define i32 @short_loop(i32 %a, i32 %b) {
entry:
  %rounds = and i32 %b, 7
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %a, %entry ], [ %r, %loop ]
  %tripled = mul i32 %value, 3
  %r = add i32 %tripled, %count
  %next = add i32 %count, 1
  %again = icmp ult i32 %count, %rounds
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %r
}
