; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (buffer_wbinvl1_vol)[[:space:]]*(global_load[^[:cntrl:]]*256) => \2\n\1
; about: only the other load through this pointer is invariant

define i32 @f(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 64
  %z = getelementptr inbounds i32, ptr addrspace(1) %p, i32 128
  %flag = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  %data = load i32, ptr addrspace(1) %q
  %a = xor i32 %flag, %data
  %b = load i32, ptr addrspace(1) %z, !invariant.load !{}
  %r = sub i32 %a, %b
  ret i32 %r
}
