; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; wrong-with: llc-22 -mtriple=amdgcn -mcpu=gfx900 -global-isel
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit:  gds => 
; fault: the atomic goes to LDS

define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(2) %counter) "amdgpu-gds-size"="256" {
  %old = atomicrmw add ptr addrspace(2) %counter, i32 5 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}
