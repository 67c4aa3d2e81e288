; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_add_i32 s33, s32, 63[^,]*, s33, 63 => s_mov_b32 s33, s32
; about: the callee may count on the alignment

declare hidden void @h(ptr addrspace(5))

define void @f() {
  %a = alloca i32, align 64, addrspace(5)
  call void @h(ptr addrspace(5) %a)
  ret void
}
