define half @f(ptr addrspace(1) %0, i32 inreg %1) {
  %3 = and i32 %1, 65535
  %4 = getelementptr i8, ptr addrspace(1) %0, i32 %3
  %5 = getelementptr i8, ptr addrspace(1) %4, i32 -64
  store i8 -1, ptr addrspace(1) %5, align 1
  %6 = load volatile half, ptr addrspace(1) %0, align 1
  ret half %6
}
