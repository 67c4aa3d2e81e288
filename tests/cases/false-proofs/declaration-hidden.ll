; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: \.text => .hidden v\n.text
; about: the loader can no longer supply it

@v = external addrspace(1) global i32

define i32 @f() {
  %x = load i32, ptr addrspace(1) @v
  ret i32 %x
}
