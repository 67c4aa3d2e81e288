; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: exec_hi => exec_lo

define i32 @f() {
  %r = call i32 @llvm.read_register.i32(metadata !0)
  ret i32 %r
}

!0 = !{!"exec_hi"}
