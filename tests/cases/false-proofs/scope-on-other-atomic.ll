; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit:  sc1(.*offset:256) => \1 sc1
; about: the first atomic is not one for the host

define void @f(ptr addrspace(1) %p, i32 %x) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 64
  %a = atomicrmw add ptr addrspace(1) %p, i32 %x monotonic
  %b = atomicrmw add ptr addrspace(1) %q, i32 %x syncscope("workgroup") monotonic
  ret void
}
