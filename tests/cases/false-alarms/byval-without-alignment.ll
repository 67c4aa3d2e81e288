; about: With no `align`, the backend may take the source of a byval copy to have its type's alignment.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -O2

declare hidden void @callee(ptr addrspace(5) byval([16 x i32]))

define void @f(ptr addrspace(5) %p) {
  call void @callee(ptr addrspace(5) byval([16 x i32]) %p)
  ret void
}
