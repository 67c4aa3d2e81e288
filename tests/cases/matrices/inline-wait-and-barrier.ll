; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; edit: s_barrier => s_nop 0

@tile = addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="128,128" !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = load i32, ptr addrspace(1) %own
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %x, ptr addrspace(3) %p
  call void asm sideeffect "s_waitcnt lgkmcnt(0)\0A s_barrier", "~{memory}"()
  %other = xor i32 %id, 127
  %q = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %y = load i32, ptr addrspace(3) %q
  store i32 %y, ptr addrspace(1) %own
  ret void
}

!0 = !{i32 128, i32 1, i32 1}
