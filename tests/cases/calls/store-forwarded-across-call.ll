; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_load_dword v0, v.40:41., off => v_mov_b32_e32 v0, 1
; fault: the callee may change what was stored

declare hidden void @g()

define i32 @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  call void @g()
  %r = load i32, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %p
  ret i32 %r
}
