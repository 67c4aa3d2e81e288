; about: A VALU in the callee writes s[0:1], and the scalar unit overwrites s0, which is all that the load reads.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 -O0 -global-isel -mattr=+enable-flat-scratch
define <4 x i32> @f.0(i64 %0, i32 %1) {
  %3 = insertelement <4 x i32> poison, i32 %1, i32 0
  %4 = insertelement <4 x i32> %3, i32 186, i32 3
  %5 = xor <4 x i32> zeroinitializer, %4
  %6 = bitcast i64 %0 to <2 x i32>
  %7 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %6)
  %8 = insertelement <4 x i32> zeroinitializer, i32 %7, i32 2
  %9 = mul i32 %7, 90
  %10 = insertelement <4 x i32> %8, i32 %9, i32 3
  %11 = add <4 x i32> %5, %10
  ret <4 x i32> %11
}
define amdgpu_kernel void @f(ptr addrspace(1) %a, i64 %b, i32 %c) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = getelementptr i8, ptr addrspace(1) %a, i32 %v0
  %v2 = call <4 x i32> @f.0(i64 %b, i32 %c)
  store i32 0, ptr addrspace(1) %v1, align 4
  ret void
}
