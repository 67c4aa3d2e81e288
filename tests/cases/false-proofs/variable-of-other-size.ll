; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (\.size[[:space:]]*v), 4 => \1, 8
; about: the host copies as many bytes as the symbol says

@v = protected addrspace(1) global i32 5

define i32 @f() {
  %x = load i32, ptr addrspace(1) @v
  ret i32 %x
}
