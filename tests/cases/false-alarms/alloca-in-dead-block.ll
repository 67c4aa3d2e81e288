; about: The two truncations are one value, so the alloca never runs, and the kernel needs no dynamic stack.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
define amdgpu_kernel void @f(i32 %a, ptr addrspace(5) %b) {
bb0:
  %v0 = trunc i32 %a to i16
  %v1 = trunc i32 %a to i16
  %v2 = icmp ult i16 %v0, %v1
  br i1 %v2, label %bb1, label %bb2
bb1:                                              ; preds = %bb0
  %v3 = alloca i32, i32 %a, align 16, addrspace(5)
  %v4 = load volatile i32, ptr addrspace(5) %v3, align 4
  ret void
bb2:                                              ; preds = %bb0
  store i1 %v2, ptr addrspace(5) %b, align 4
  ret void
}
