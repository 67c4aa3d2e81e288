; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908
; about: the source may loop for ever too, since its condition comes from an alloca that was never written

define void @f() {
entry:
  %own = alloca [2 x i32], align 16, addrspace(5)
  %half = load i16, ptr addrspace(5) %own
  %word = sext i16 %half to i32
  br label %loop
loop:
  %done = icmp ult i32 %word, 1
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
