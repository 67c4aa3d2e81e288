; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: (s_waitcnt_vscnt[^[:cntrl:]]*)[[:space:]]*(global_store[^[:cntrl:]]*) => \2\n\1
; about: the flag may land before the data

define void @f(ptr addrspace(1) %data, ptr addrspace(1) %p, i32 %x) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 64
  store i32 %x, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(1) %p syncscope("agent") release, align 4
  store i32 %x, ptr addrspace(1) %q
  ret void
}
