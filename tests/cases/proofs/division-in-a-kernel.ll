; about: Under a branch, a quotient and a remainder feed an address, a further branch and float arithmetic.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel

define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n, i32 %width, float %scale) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %body, label %done
body:
  %row = sdiv i32 %i, %width
  %column = srem i32 %i, %width
  %from = getelementptr float, ptr addrspace(1) %in, i32 %row
  %x = load float, ptr addrspace(1) %from
  %odd = icmp ugt i32 %column, 2
  br i1 %odd, label %store, label %done
store:
  %q = fdiv float %x, %scale
  %root = call float @llvm.sqrt.f32(float %q)
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %root, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
