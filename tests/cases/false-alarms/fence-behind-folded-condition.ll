; about: The condition is false once two instructions are folded, so the code needs nothing for the fence.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
define i32 @f(i1 inreg %skip, i32 %b) {
  br i1 %skip, label %early, label %test
test:
  %never = icmp slt i64 0, 0
  %either = or i1 false, %never
  br i1 %either, label %dead, label %done
dead:
  fence syncscope("one-as") seq_cst
  ret i32 0
done:
  ret i32 %b
early:
  ret i32 0
}
