; about: The wave signals the barrier and does not wait for it.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

@l = internal addrspace(3) global [128 x i32] poison, align 4
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x) "amdgpu-flat-work-group-size"="128,128" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(3) @l, i32 %id
  %w = add i32 %id, %x
  store i32 %w, ptr addrspace(3) %a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %o = xor i32 %id, 127
  %b = getelementptr i32, ptr addrspace(3) @l, i32 %o
  %v = load i32, ptr addrspace(3) %b
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %v, ptr addrspace(1) %q
  ret void
}
