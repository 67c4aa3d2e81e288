  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_cmp_eq_u32 s16, 5
  s_cbranch_scc0 .Lgo
  v_mov_b32 v2, 1
  global_store_dword v[0:1], v2, off
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
.Lgo:
  v_mov_b32 v0, 0
  s_setpc_b64 s[30:31]
  .size f, .-f
