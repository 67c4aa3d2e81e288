; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: [[:space:]]\.data => .section .init_array,"aw",@progbits
; about: the loader would call what the variable holds

@v = protected addrspace(1) global i64 5

define i64 @f() {
  %v = load i64, ptr addrspace(1) @v
  ret i64 %v
}
