; wrong-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -amdgpu-ir-lower-kernel-arguments=0
; witness: out=0x00003531ffffffc0 v=<0x0000,0x173f>
; expected: memory at 0x3531ffffffc0 = 0x0000173f
; actual: memory at 0x3531ffffffc0 = 0x00000b9f
; cause: SelectionDAG reads a kernel argument <2 x i15> as two 16-bit fields, where memory packs its bits

define amdgpu_kernel void @f(ptr addrspace(1) %out, <2 x i15> %v) {
  %r = extractelement <2 x i15> %v, i32 1
  %wide = zext i15 %r to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}
