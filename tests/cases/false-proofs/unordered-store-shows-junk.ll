; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_store_dword => global_store_dword v[0:1], v0, off\nglobal_store_dword
; about: another wave may read a value that was never stored

define void @f(ptr addrspace(1) %p, i32 %x) {
  store atomic i32 %x, ptr addrspace(1) %p unordered, align 4
  ret void
}
