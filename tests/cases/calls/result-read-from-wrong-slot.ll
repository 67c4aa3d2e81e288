; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (buffer_load_dword v0, off, s.0:3., s33) offset:4 => \1
; fault: the result is the second member of what the callee fills

declare hidden void @g(ptr addrspace(5) sret({ i32, i32 }), ptr addrspace(5) byval(i32))

define i32 @f(i32 %a) {
  %out = alloca { i32, i32 }, addrspace(5)
  %in = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %in
  call void @g(ptr addrspace(5) sret({ i32, i32 }) %out, ptr addrspace(5) byval(i32) %in)
  %second = getelementptr i8, ptr addrspace(5) %out, i32 4
  %r = load i32, ptr addrspace(5) %second
  ret i32 %r
}
