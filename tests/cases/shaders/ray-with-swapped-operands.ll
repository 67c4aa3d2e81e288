; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100
; wrong-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100 -global-isel
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx1100
; edit: \[(v[0-9]+), (v[0-9]+), => [\2, \1,
; fault: the node and the extent change places

define amdgpu_ps <4 x float> @f(<4 x i32> inreg %tree, i32 %node, float %extent, <3 x float> %origin, <3 x half> %direction, <3 x half> %inverse) {
  %hit = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray.i32.v3f16(i32 %node, float %extent, <3 x float> %origin, <3 x half> %direction, <3 x half> %inverse, <4 x i32> %tree)
  %result = bitcast <4 x i32> %hit to <4 x float>
  ret <4 x float> %result
}
