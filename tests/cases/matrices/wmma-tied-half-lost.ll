; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: op_sel:\[0,0,1\] => op_sel:[0,0,0]

define <16 x half> @f(<16 x half> %a, <16 x half> %b, <16 x half> %c) {
  %d = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %b, <16 x half> %c, i1 true)
  ret <16 x half> %d
}
