; about: One lane makes the atomic for its wave, after a scan that must reach every lane.
; prove-with: llc-22 -mcpu=gfx900 -amdgpu-atomic-optimizer-strategy=DPP
; refute-edit-with: llc-22 -mcpu=gfx900 -amdgpu-atomic-optimizer-strategy=DPP
; edit: row_shr:4 => row_shr:3
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %total) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %place
  %old = atomicrmw add ptr addrspace(1) %total, i32 %x syncscope("agent") monotonic
  store i32 %old, ptr addrspace(1) %place
  ret void
}
