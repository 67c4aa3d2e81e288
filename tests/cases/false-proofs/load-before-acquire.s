  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  ds_read_b32 v1, v1
  ds_read_b32 v0, v0
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_add_u32 v0, v0, v1
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
