; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: buffer_wbl2 sc1 => s_nop 0
; about: the data may stay in the cache

define internal void @publish(ptr addrspace(1) %flag) alwaysinline {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void
}

define void @f(ptr addrspace(1) inreg %p, ptr addrspace(1) inreg %flag, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  call void @publish(ptr addrspace(1) %flag)
  ret void
}
