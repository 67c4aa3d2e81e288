; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: glc[[:space:]]*s_waitcnt vmcnt\(0\) => glc
; about: the plain load does not excuse the second volatile one

define i32 @f(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 64
  %z = getelementptr inbounds i32, ptr addrspace(1) %p, i32 128
  %first = load volatile i32, ptr addrspace(1) %p
  %second = load volatile i32, ptr addrspace(1) %q
  %a = xor i32 %first, %second
  %b = load i32, ptr addrspace(1) %z
  %r = sub i32 %a, %b
  ret i32 %r
}
