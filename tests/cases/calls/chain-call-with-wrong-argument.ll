; right-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; edit: v_add_nc_u32_e32 v8 => v_add_nc_u32_e32 v7
; fault: vector arguments start at v8

define amdgpu_cs void @f(ptr inreg %callee, i32 inreg %mask, i32 inreg %s, i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %callee, i32 %mask, i32 inreg %s, i32 %sum, i32 0)
  unreachable
}
