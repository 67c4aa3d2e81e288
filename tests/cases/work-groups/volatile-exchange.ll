; about: Lanes of one wave exchange values by volatile accesses, and the write is missing.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

@l = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(3) @l, i32 %id
  %w = add i32 %id, %x
  store volatile i32 %w, ptr addrspace(3) %a
  %o = xor i32 %id, 63
  %b = getelementptr i32, ptr addrspace(3) @l, i32 %o
  %v = load volatile i32, ptr addrspace(3) %b
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %v, ptr addrspace(1) %q
  ret void
}
