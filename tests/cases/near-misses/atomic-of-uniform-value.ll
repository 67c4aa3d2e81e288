; about: One lane adds for its wave, and must count the upper lanes too.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: s_bcnt1_i32_b64 s2, s.2:3. => s_bcnt1_i32_b32 s2, s2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %sum, i32 %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %x syncscope("agent") monotonic
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %old, ptr addrspace(1) %place
  ret void
}
