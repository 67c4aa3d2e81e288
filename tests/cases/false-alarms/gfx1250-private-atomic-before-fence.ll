; about: The private atomic load becomes a flat one, which comes before the fence in the source too.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
define <4 x i32> @f(ptr addrspace(1) %a, i64 %b, ptr addrspace(5) %c, <4 x i32> %d) {
  %v0 = atomicrmw usub_sat ptr addrspace(1) %a, i64 %b syncscope("one-as") monotonic, align 8
  %v1 = load atomic i64, ptr addrspace(5) %c syncscope("agent") seq_cst, align 8
  fence acq_rel
  ret <4 x i32> %d
}
