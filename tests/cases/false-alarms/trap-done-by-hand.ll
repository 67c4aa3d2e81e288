; about: On GFX11, the code after a trap writes a register of the trap handler.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
  %bad = icmp eq i32 %n, 7
  br i1 %bad, label %fail, label %go
fail:
  call void @llvm.trap()
  unreachable
go:
  store i32 %n, ptr addrspace(1) %p
  ret void
}
