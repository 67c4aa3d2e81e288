; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; edit: (buffer_store_dword[^[:cntrl:]]*)[[:space:]]*buffer_load_format_x v0([^[:cntrl:]]*)([^)]*\)) => buffer_load_format_x v2\2\n\1\3\nv_mov_b32 v0, v2
; about: both reach the same bytes

define amdgpu_cs float @f(ptr addrspace(8) inreg %r, float %x, i32 %i) {
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %x, ptr addrspace(8) %r, i32 %i, i32 0, i32 0)
  %v = call float @llvm.amdgcn.raw.ptr.buffer.load.format.f32(ptr addrspace(8) %r, i32 %i, i32 0, i32 0)
  ret float %v
}
