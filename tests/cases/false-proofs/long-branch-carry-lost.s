  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_getpc_b64 s[4:5]
.Lpost:
  s_add_u32 s4, s4, (.Lthere-.Lpost)&4294967295
  s_add_u32 s5, s5, (.Lthere-.Lpost)>>32
  s_setpc_b64 s[4:5]
.Lthere:
  s_setpc_b64 s[30:31]
  .size f, .-f
