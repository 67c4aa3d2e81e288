; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (global_store[^[:cntrl:]]*)[[:space:]]*s_waitcnt vmcnt\(0\) => \1
; about: the flag may land before the first store

define void @f(ptr addrspace(1) inreg %p, ptr addrspace(1) %flag, i32 %x) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 64
  store i32 %x, ptr addrspace(1) %p
  fence syncscope("agent") release
  store i32 %x, ptr addrspace(1) %q
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  ret void
}
