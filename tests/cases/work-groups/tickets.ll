; about: Each work-item draws a ticket; in the code, a wave's lanes all get the same.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define amdgpu_kernel void @f(ptr addrspace(1) noalias %next, ptr addrspace(1) noalias %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %ticket = atomicrmw add ptr addrspace(1) %next, i32 1 syncscope("agent") monotonic
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %ticket, ptr addrspace(1) %q
  ret void
}
