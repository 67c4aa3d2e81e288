; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_swappc_b64[^b]*buffer_load_dword v0, off, s.0:3.), s33 => \1, s32
; fault: the value is read back from the copy, which the callee may change

declare hidden void @g(ptr addrspace(5) byval(i32))

define i32 @f(i32 %a) {
  %in = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %in
  call void @g(ptr addrspace(5) byval(i32) %in)
  %r = load i32, ptr addrspace(5) %in
  ret i32 %r
}
