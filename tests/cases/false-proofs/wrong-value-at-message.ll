; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: v_mov_b32_e32 v1, s[0-9]+ => v_mov_b32 v1, 9
; about: the host finds another value while the wave halts

define void @f(ptr addrspace(1) inreg %p, i32 inreg %x) {
  store i32 %x, ptr addrspace(1) %p
  fence release
  call void @llvm.amdgcn.s.sendmsghalt(i32 1, i32 0)
  store i32 0, ptr addrspace(1) %p
  ret void
}
