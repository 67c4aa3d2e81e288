; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_store_dword v.40:41., v[0-9]+, off => s_nop 0
; fault: the callee can see the first store

declare hidden void @g()

define i32 @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  call void @g()
  %r = load i32, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %p
  ret i32 %r
}
