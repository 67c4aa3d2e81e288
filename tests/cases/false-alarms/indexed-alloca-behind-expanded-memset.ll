; about: The memset becomes a loop, so the indexed alloca is made at run time, and the fixed size need not hold it.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -mem-intrinsic-expand-size=4
define amdgpu_kernel void @f(ptr addrspace(3) %a, i32 %index, ptr addrspace(1) %out) {
  call void @llvm.memset.p3.i32(ptr addrspace(3) %a, i8 0, i32 64, i1 false)
  %late = alloca [4096 x i8], align 16, addrspace(5)
  %place = getelementptr i8, ptr addrspace(5) %late, i32 %index
  %value = load i32, ptr addrspace(5) %place, align 4
  store i32 %value, ptr addrspace(1) %out, align 4
  ret void
}
