; about: The kernel is exported after its descriptor, which stays local.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
define amdgpu_kernel void @f(ptr addrspace(1) %p, float %x, half %h) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr float, ptr addrspace(1) %p, i32 %i
  %m = fmul half %h, %h
  %e = fpext half %m to float
  %r = fadd float %x, %e
  store float %r, ptr addrspace(1) %q
  ret void
}
