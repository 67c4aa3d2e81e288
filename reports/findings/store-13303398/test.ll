; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -amdgpu-ir-lower-kernel-arguments=0 < %s | FileCheck %s
; END.

; FIXME: extractelement v2i15 + store i15 stores 2944 instead of 5888. The checks record the wrong code.
; input     %a             <2 x i15>         <0x0000, 0x1700>    <0, 5888>
;           %b             ptr addrspace(1)  0x0000000000000000  0
; expected  memory at 0x0  i16               0x1700              5888
; actual    memory at 0x0  i16               0x0b80              2944

; CHECK: f:
; CHECK: s_load_dword s2, s[8:9], 0x0
; CHECK: s_load_dwordx2 s[0:1], s[8:9], 0x8
; CHECK: v_mov_b32_e32 v0, 0
; CHECK: s_waitcnt lgkmcnt(0)
; CHECK: s_bfe_u32 s2, s2, 0xf0010
; CHECK: v_mov_b32_e32 v1, s2
; CHECK: global_store_short v0, v1, s[0:1]
; CHECK: s_endpgm
define amdgpu_kernel void @f(<2 x i15> %a, ptr addrspace(1) %b) {
  %v0 = extractelement <2 x i15> %a, i32 1
  store i15 %v0, ptr addrspace(1) %b, align 4
  ret void
}
