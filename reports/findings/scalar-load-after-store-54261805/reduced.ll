@lock = addrspace(1) global i32 0
@counter = addrspace(1) global i32 0

define amdgpu_kernel void @f(ptr addrspace(1) %a) {
  %v0 = atomicrmw xchg ptr addrspace(1) @lock, i32 1 syncscope("agent") acquire, align 4
  %v1 = load i32, ptr addrspace(1) @counter, align 4
  store i32 %v1, ptr addrspace(1) %a, align 4
  ret void
}
