; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx700
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx700
; edit: offset:3 => offset:4
; fault: another barrier is joined

define amdgpu_kernel void @f(i32 %waves, i32 %base) {
  %resource = add i32 %base, 3
  call void @llvm.amdgcn.ds.gws.barrier(i32 %waves, i32 %resource)
  ret void
}
