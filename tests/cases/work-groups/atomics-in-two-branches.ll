; about: The compiler may lay out two branches, whose lanes swap one word, in either order.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

define amdgpu_kernel void @f(ptr addrspace(1) noalias %word, ptr addrspace(1) noalias %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %swap, label %add
swap:
  %a = atomicrmw xchg ptr addrspace(1) %word, i32 %id syncscope("agent") monotonic
  br label %end
add:
  %b = atomicrmw xor ptr addrspace(1) %word, i32 5 syncscope("agent") monotonic
  br label %end
end:
  %v = phi i32 [ %a, %swap ], [ %b, %add ]
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %v, ptr addrspace(1) %q
  ret void
}
