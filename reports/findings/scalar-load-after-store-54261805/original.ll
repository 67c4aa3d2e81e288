@lock = addrspace(1) global i32 0
@counter = addrspace(1) global i32 0
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %old = atomicrmw xchg ptr addrspace(1) @lock, i32 1 syncscope("agent") acquire
  %v = load i32, ptr addrspace(1) @counter
  store i32 %v, ptr addrspace(1) %out
  ret void
}
