; about: An image load is made before the barrier that follows an image store.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900

define amdgpu_cs void @f(<8 x i32> inreg %r, i32 %a, i32 %b, float %x, ptr addrspace(1) %o) "amdgpu-flat-work-group-size"="256,256" { call void @llvm.amdgcn.image.store.1d.f32.i32(float %x, i32 1, i32 %a, <8 x i32> %r, i32 0, i32 0)
fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
%v = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %b, <8 x i32> %r, i32 0, i32 0)
store float %v, ptr addrspace(1) %o
ret void }
