; about: The next lane finds what this one leaves in an LDS variable.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: ds_wrxchg_rtn_b32 => ds_add_rtn_u32
target triple = "amdgcn-amd-amdhsa"

@cells = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %id, 3
  %cell = getelementptr i32, ptr addrspace(3) @cells, i32 %index
  %old = atomicrmw xchg ptr addrspace(3) %cell, i32 %id monotonic
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %old, ptr addrspace(1) %place
  ret void
}
