; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: 0x4000c => 0x40010
; about: the cluster's height is taken for its width

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  store i32 %id, ptr addrspace(1) %p
  ret void
}
