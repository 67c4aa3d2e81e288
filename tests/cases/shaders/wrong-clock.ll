; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: s_memrealtime => s_memtime
; fault: it counts cycles

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %time = call i64 @llvm.readsteadycounter()
  store i64 %time, ptr addrspace(1) %out
  ret void
}
