; about: A load runs with all lanes on, so those that hold no work-item load from wherever their registers point.
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: (global_load_dword [[:print:]]*) => s_mov_b32 s4, exec_lo\ns_mov_b32 exec_lo, -1\n\1\ns_mov_b32 exec_lo, s4
define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %v = load i32, ptr addrspace(1) %at
  %next = add i32 %v, 1
  store i32 %next, ptr addrspace(1) %at
  ret void
}
