; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: t:[[:space:]]*\.long.*\.size[[:space:]]t, 4 => .text
; about: the file lacks the variable that it should define

@t = protected addrspace(1) global i32 77

define i32 @f() {
  %v = load i32, ptr addrspace(1) @t
  ret i32 %v
}
