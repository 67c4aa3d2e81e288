; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: offset:64 => offset:68
; about: the source says where the variable lies

@a = addrspace(3) global [8 x i32] poison, align 4, !absolute_symbol !0
define void @f(i32 %i, i32 %v) {
  %p = getelementptr inbounds [8 x i32], ptr addrspace(3) @a, i32 0, i32 %i
  store i32 %v, ptr addrspace(3) %p
  ret void }
define amdgpu_kernel void @k(i32 %i) {
  call void @f(i32 %i, i32 1)
  ret void }
!0 = !{i32 64, i32 65}
