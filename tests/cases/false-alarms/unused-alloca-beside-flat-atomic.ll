; about: The alloca is never written, and goes. The only scratch access is the private arm of the flat atomic.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1150
define amdgpu_kernel void @f(ptr addrspace(1) %a, double %b, i32 %c) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = getelementptr i8, ptr addrspace(1) %a, i32 %v0
  %v2 = addrspacecast ptr addrspace(1) %v1 to ptr
  %v3 = alloca [32 x i8], align 16, addrspace(5)
  %v4 = atomicrmw fmax ptr %v2, double %b syncscope("one-as") monotonic, align 8
  %v5 = getelementptr inbounds i8, ptr addrspace(5) %v3, i32 %c
  %v6 = load i32, ptr addrspace(5) %v5, align 4
  store i32 %v6, ptr addrspace(1) %v1, align 4
  ret void
}
