; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_mov_b64 s\[4:5\], 0)(.*s_or_b64 s\[4:5\], vcc, s\[4:5\]) => \1\ns_mov_b64 s[6:7], 0\ns_mov_b64 s[8:9], 0\2\ns_or_b64 s[4:5], s[4:5], s[8:9]\ns_andn2_b64 exec, exec, s[8:9]\ns_mov_b64 s[8:9], s[6:7]\ns_mov_b64 s[6:7], exec
; about: a lane gives up after its third try

define i32 @f(ptr addrspace(1) %p, i32 %x) {
  %a = atomicrmw nand ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %a
}
