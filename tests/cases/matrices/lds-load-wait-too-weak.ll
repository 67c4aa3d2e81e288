; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: vmcnt\(0\) => vmcnt(2)
; about: with two variables the static check cannot tell which load the read needs

@first = addrspace(3) global [64 x i32] poison
@second = addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %further = getelementptr i32, ptr addrspace(1) %from, i32 64
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @first, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %further, ptr addrspace(3) @second, i32 4, i32 0, i32 0)
  %p = getelementptr i32, ptr addrspace(3) @first, i32 %id
  %q = getelementptr i32, ptr addrspace(3) @second, i32 %id
  %x = load i32, ptr addrspace(3) %p
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %y = load i32, ptr addrspace(3) %q
  %difference = sub i32 %x, %y
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %difference, ptr addrspace(1) %to
  ret void
}
