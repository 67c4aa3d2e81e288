; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; edit: (ds_write[^[:cntrl:]]*)[[:space:]]*s_waitcnt lgkmcnt\(0\) => \1
; about: another wave may read before the store lands

define i32 @f(ptr addrspace(3) %p, ptr addrspace(3) %q, i32 %x) {
  call void asm sideeffect "", "~{memory}"()
  store i32 %x, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) %q
  ret i32 %v
}
