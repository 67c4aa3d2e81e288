; about: The metadata gives a hidden argument too few bytes.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(1) %o) {
  %i = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %p = getelementptr i8, ptr addrspace(4) %i, i64 4
  %x = load i32, ptr addrspace(4) %p
  store i32 %x, ptr addrspace(1) %o
  ret void
}
