; about: The load before the acquire gives the bits that the one after it should.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define i32 @f(ptr addrspace(3) %d, ptr addrspace(3) %f) {
  %u = load i32, ptr addrspace(3) %d
  %k = load atomic i32, ptr addrspace(3) %f syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) %d
  %w = freeze i32 %u
  %r = and i32 %w, 1
  %s = and i32 %v, -2
  %o = or i32 %r, %s
  %t = xor i32 %o, %k
  ret i32 %t
}
