; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: (m0, )s0(.*)v\[0:1\](.*m0, )s1(.*)v\[2:3\] => \1s1\2v[2:3]\3s0\4v[0:1]
; about: the wait leaves the wrong load in flight at the barrier

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) inreg noalias %first, ptr addrspace(3) inreg noalias %second) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) %first, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %q, ptr addrspace(3) %second, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3953)
  call void @llvm.amdgcn.s.barrier()
  ret void
}
