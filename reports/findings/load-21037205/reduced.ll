define half @f(ptr addrspace(1) %a) {
  %v0 = load volatile half, ptr addrspace(1) %a, align 1
  ret half %v0
}
