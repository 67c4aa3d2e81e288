; about: Two constants whose addresses matter have the same one.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@a = internal addrspace(4) constant i32 7
@b = internal addrspace(4) constant i32 7
define i32 @f(ptr addrspace(4) %p) {
  %s = icmp eq ptr addrspace(4) %p, @a
  %t = icmp eq ptr addrspace(4) %p, @b
  %u = zext i1 %s to i32
  %v = zext i1 %t to i32
  %r = add i32 %u, %v
  ret i32 %r
}
