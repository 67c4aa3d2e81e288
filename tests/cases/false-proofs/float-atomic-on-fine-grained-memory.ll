; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; edit: global_load_dwordx2.*s_or_b64 exec, exec, s\[4:5\] => global_atomic_add_f64 v[0:1], v[2:3], off\ns_waitcnt vmcnt(0)
; about: on this processor, the instruction needs coarse-grained memory at any scope

define void @f(ptr addrspace(1) %p, double %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, double %x syncscope("agent") monotonic
  ret void
}
