; wrong-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; about: the kill is put between a scalar comparison and its branch, and writes SCC

define amdgpu_ps void @f(float %x, i32 inreg %y, ptr addrspace(1) %p) {
entry:
  %lives = fcmp olt float %x, 0.0
  %skips = icmp eq i32 %y, 0
  call void @llvm.amdgcn.kill(i1 %lives)
  br i1 %skips, label %end, label %then
then:
  store i32 8, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
