; about: The linker is asked for less LDS than the variable has.
; prove-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-mesa3d -mcpu=gfx900
@l = addrspace(3) global [64 x i32] poison, align 16
define amdgpu_cs void @f(i32 %i, i32 %x) {
  %q = getelementptr i32, ptr addrspace(3) @l, i32 %i
  store i32 %x, ptr addrspace(3) %q
  ret void
}
