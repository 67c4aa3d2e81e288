; about: A stray store is wrong wherever the compiler puts the alloca.
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_setpc_b64 => flat_store_dword v[0:1], v3 offset:640\n\ts_waitcnt vmcnt(0) lgkmcnt(0)\n\ts_setpc_b64

define void @f(ptr %p, i32 %i, i32 %x) {
  %a = alloca [8 x i32], addrspace(5)
  %f = addrspacecast ptr addrspace(5) %a to ptr
  %q = getelementptr inbounds i32, ptr %f, i32 %i
  store volatile i32 %x, ptr %q
  %r = getelementptr inbounds nuw [8 x i32], ptr addrspace(5) %a, i32 0, i32 3
  store volatile i32 %x, ptr addrspace(5) %r
  store i32 %x, ptr %p
  ret void
}
