; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: ,v,comdat => ,other,comdat
; about: the linker may drop it for a group that does not define it

$v = comdat any
@v = linkonce_odr protected addrspace(1) global i32 5, comdat

define i32 @f() {
  %x = load i32, ptr addrspace(1) @v
  ret i32 %x
}
