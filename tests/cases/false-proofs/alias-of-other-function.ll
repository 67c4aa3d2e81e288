; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: \.set a, f => .set a, g
; about: a call of the alias runs other code

@a = alias i32 (), ptr @f

define i32 @f() {
  ret i32 1
}

define i32 @g() {
  ret i32 2
}
