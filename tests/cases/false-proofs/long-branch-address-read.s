  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_getpc_b64 s[4:5]
.Lp:
  s_add_u32 s4, s4, (.Lt-.Lp)&4294967295
  s_addc_u32 s5, s5, (.Lt-.Lp)>>32
  s_setpc_b64 s[4:5]
.Lt:
  v_mov_b32 v0, s5
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
