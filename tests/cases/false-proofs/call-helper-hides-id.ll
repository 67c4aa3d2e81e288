; about: An external callee is not given the work-item's id, which only an unrelated callee declines.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @g(i32)
define internal i32 @leaf(i32 %a) noinline "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-workgroup-id-x" "amdgpu-no-dispatch-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" {
  %r = add i32 %a, 1
  ret i32 %r
}
define void @f(i32 %a) {
  call void @g(i32 %a)
  %r = call i32 @leaf(i32 %a)
  ret void
}
