; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: (s_and_b64 exec, exec, s.0:1.) => global_store_dword v[1:2], v0, off\n\t\1
; fault: the second store is made by the killed lanes too

define amdgpu_ps i32 @f(i32 %a, ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  %c = icmp ugt i32 %a, 5
  call void @llvm.amdgcn.kill(i1 %c)
  store i32 %a, ptr addrspace(1) %p
  %r = call i32 @llvm.amdgcn.readfirstlane(i32 %a)
  ret i32 %r
}
