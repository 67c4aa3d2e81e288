; about: The second read of the sequence number is made, but the first is compared with itself.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %d) {
  %a = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  %v = load atomic i32, ptr addrspace(1) %d syncscope("agent") monotonic, align 4
  fence syncscope("agent") acquire
  %b = load atomic i32, ptr addrspace(1) %p syncscope("agent") monotonic, align 4
  %c = icmp eq i32 %a, %b
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
