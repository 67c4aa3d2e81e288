; about: The atomic is a load and a store, where another branch has a plain store.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x, i32 inreg %u) {
  %c = icmp eq i32 %u, 0
  br i1 %c, label %a, label %b
a:
  store i32 %x, ptr addrspace(1) %p
  ret void
b:
  %o = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret void
}
