; Loads, stores and kernel arguments.

define i32 @adjacent_loads(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 1
  %a = load i32, ptr addrspace(1) %p, align 4
  %b = load i32, ptr addrspace(1) %q, align 4
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @local_byte(ptr addrspace(3) %p) {
  %q = getelementptr inbounds i8, ptr addrspace(3) %p, i32 255
  %byte = load i8, ptr addrspace(3) %q, align 1
  %r = sext i8 %byte to i32
  ret i32 %r
}

define i32 @scalar_load(ptr addrspace(4) inreg %p, i32 inreg %a) {
  %word = load i16, ptr addrspace(4) %p, align 4
  %wide = zext i16 %word to i32
  %r = add i32 %wide, %a
  ret i32 %r
}

define amdgpu_kernel void @small_arguments(ptr addrspace(1) %out, i8 %a, i16 %b) {
  %wide = zext i8 %a to i16
  %r = xor i16 %wide, %b
  store i16 %r, ptr addrspace(1) %out, align 2
  ret void
}

define amdgpu_kernel void @each_item(ptr addrspace(1) %data, i32 %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(1) %data, i32 %id
  %old = load i32, ptr addrspace(1) %p, align 4
  %new = add i32 %old, %a
  store i32 %new, ptr addrspace(1) %p, align 4
  ret void
}
