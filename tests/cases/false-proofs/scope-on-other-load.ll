; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit:  glc(.*offset:256) => \1 glc
; about: the atomic load may hit a stale line

define i32 @f(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 64
  %a = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %b = load i32, ptr addrspace(1) %q
  %r = sub i32 %a, %b
  ret i32 %r
}
