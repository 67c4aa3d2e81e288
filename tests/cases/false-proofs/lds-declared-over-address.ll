; about: Needless LDS in the descriptor hides that a store is missing.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @f(i32 %i, ptr addrspace(1) %p) {
  %c = icmp eq i32 %i, 77
  br i1 %c, label %t, label %e
t:
  store i32 1, ptr addrspace(3) inttoptr (i32 16 to ptr addrspace(3))
  br label %e
e:
  store i32 %i, ptr addrspace(1) %p
  ret void
}
