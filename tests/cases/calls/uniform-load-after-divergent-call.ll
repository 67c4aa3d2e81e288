; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; about: lanes that made the call and lanes that did not load the same value

@alias = hidden alias void (), ptr @g

define hidden void @g() {
  ret void
}

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %c = trunc i32 %id to i1
  br i1 %c, label %then, label %end
then:
  call void @alias()
  br label %end
end:
  %v = load i32, ptr addrspace(1) %p
  %d = icmp eq i32 %v, 0
  br i1 %d, label %again, label %exit
again:
  call void @alias()
  br label %exit
exit:
  ret void
}
