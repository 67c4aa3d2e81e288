; about: The trap handler is not given the queue.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x) {
  %c = icmp eq i32 %x, 5
  br i1 %c, label %t, label %e
t:
  call void @llvm.trap()
  unreachable
e:
  store i32 %x, ptr addrspace(1) %p
  ret void
}
