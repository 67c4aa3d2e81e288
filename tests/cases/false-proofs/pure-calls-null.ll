; about: Beside a call of a function that touches no memory, address 0 is called.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @p(i32) "amdgpu-no-dispatch-ptr" memory(none) nounwind willreturn
define i32 @f(i32 %a, i32 %b) "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-dispatch-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-queue-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" {
  %r = call i32 @p(i32 %a)
  %s = add i32 %r, %b
  ret i32 %s
}
