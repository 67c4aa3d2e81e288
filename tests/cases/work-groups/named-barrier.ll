; about: Two waves meet at a named barrier, which the code gives one member.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200

@bar = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@l = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x) "amdgpu-flat-work-group-size"="64,64" {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @bar)
  call void @llvm.amdgcn.s.barrier()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(3) @l, i32 %id
  %w = add i32 %id, %x
  store i32 %w, ptr addrspace(3) %a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) @bar, i32 2)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  fence syncscope("workgroup") acquire
  %o = xor i32 %id, 63
  %b = getelementptr i32, ptr addrspace(3) @l, i32 %o
  %v = load i32, ptr addrspace(3) %b
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %v, ptr addrspace(1) %q
  ret void
}
