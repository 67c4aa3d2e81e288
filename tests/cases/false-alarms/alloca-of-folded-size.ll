; about: The count folds to a constant, so the kernel needs no dynamic stack.
; right-with: llc-23 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
define amdgpu_kernel void @f(i32 %x) {
  %count = zext i1 true to i32
  %slot = alloca i32, i32 %count, align 4, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %slot, align 4
  ret void
}
