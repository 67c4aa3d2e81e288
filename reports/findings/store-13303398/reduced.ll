define amdgpu_kernel void @f(<2 x i15> %a, ptr addrspace(1) %b) {
  %v0 = extractelement <2 x i15> %a, i32 1
  store i15 %v0, ptr addrspace(1) %b, align 4
  ret void
}
