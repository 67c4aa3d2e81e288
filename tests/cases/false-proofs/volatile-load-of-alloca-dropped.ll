; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: scratch_load_b32[^[:cntrl:]]* => s_nop 0
; about: the value is right, but the load must be made

define i32 @f(i32 %x) {
  %a = alloca i32, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %a
  %v = load volatile i32, ptr addrspace(5) %a
  ret i32 %v
}
