; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: GS_OP_EMIT, 1 => GS_OP_EMIT, 0
; fault: the vertex is emitted to stream 0

define amdgpu_gs void @f(i32 inreg %a) {
  call void @llvm.amdgcn.s.sendmsg(i32 290, i32 %a)
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 0)
  ret void
}
