; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: ds_consume => ds_append
; fault: the counter goes up instead of down

define amdgpu_kernel void @f(ptr addrspace(3) %l, ptr addrspace(1) %p) {
  %q = getelementptr i32, ptr addrspace(3) %l, i32 3
  %a = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) %q, i1 false)
  %b = call i32 @llvm.amdgcn.ds.consume.p3(ptr addrspace(3) %l, i1 false)
  %s = sub i32 %a, %b
  %z = call i32 @llvm.r600.read.local.size.y()
  %t = xor i32 %s, %z
  store i32 %t, ptr addrspace(1) %p
  ret void
}
