; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: global_atomic_add => v_sub_nc_u32 v2, 0, v2\nglobal_atomic_sub
; about: the memory may be the host's

define i32 @f(ptr addrspace(1) %p, i32 %x) {
  %a = atomicrmw add ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %a
}
