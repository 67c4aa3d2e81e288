; about: A flag in LDS is released before the data that it announces is stored.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@flag = addrspace(3) global i32 poison

define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  store i32 5, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") release, align 4
  ret void
}
