  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_mov_b32 s4, ttmp5
  s_mov_b32 ttmp5, 0
  v_mov_b32 v0, ttmp5
  s_mov_b32 ttmp5, s4
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
