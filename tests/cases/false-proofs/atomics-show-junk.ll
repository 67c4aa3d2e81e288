; about: Between two atomics, memory holds a value that the source never writes.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %a = atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  %q = getelementptr i32, ptr addrspace(1) %p, i64 0
  %b = atomicrmw add ptr addrspace(1) %q, i32 %y syncscope("agent") monotonic
  ret void
}
