; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: s_clause 0x1[^_]*_load_b32 v0[^[:cntrl:]]* => v_mov_b32 v0, 1
; about: the second callee may write through the address that the first has kept

declare hidden void @g()
declare hidden void @h(ptr addrspace(5))

define i32 @f() {
  %a = alloca i32, addrspace(5)
  call void @h(ptr addrspace(5) %a)
  store i32 1, ptr addrspace(5) %a
  call void @g()
  %v = load i32, ptr addrspace(5) %a
  ret i32 %v
}
