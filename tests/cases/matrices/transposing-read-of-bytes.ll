; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; edit: _tr_b16 => _tr_b8

define <4 x half> @f(ptr addrspace(3) %p) {
  %r = call <4 x half> @llvm.amdgcn.ds.read.tr16.b64(ptr addrspace(3) %p)
  ret <4 x half> %r
}
