define amdgpu_kernel void @kernel(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i16, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %a = load volatile i16, ptr addrspace(1) %from
  %top = ashr i16 %a, 8
  %wide = zext i16 %top to i32
  %r = add i32 %wide, %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define i32 @add(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = lshr i32 %i, 1
  %done = icmp ult i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %next
}

define void @opaque() {
  call void asm sideeffect "s_sethalt 1", ""()
  ret void
}
