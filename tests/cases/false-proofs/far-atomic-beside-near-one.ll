; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; edit: global_load_dword.*s_or_b64 exec, exec, s\[4:5\] => global_atomic_or v[0:1], v4, off
; about: only the second atomic stays within the agent

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x) {
  %a = atomicrmw or ptr addrspace(1) %p, i32 %x monotonic
  %b = atomicrmw add ptr addrspace(1) %q, i32 1 syncscope("agent") monotonic
  ret void
}
