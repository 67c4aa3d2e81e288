; about: The memset becomes a loop, so the alloca is made at run time, and the kernel declares a dynamic stack.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -mem-intrinsic-expand-size=4
define amdgpu_kernel void @f(ptr addrspace(3) %a, i8 %b) {
  call void @llvm.memset.p3.i32(ptr addrspace(3) %a, i8 %b, i32 64, i1 false)
  %late = alloca [64 x i8], align 16, addrspace(5)
  store i32 0, ptr addrspace(5) %late, align 16
  ret void
}
