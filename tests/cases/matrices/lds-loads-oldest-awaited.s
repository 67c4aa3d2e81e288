f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s1, 3
	s_mov_b32 m0, s0
	v_mbcnt_lo_u32_b32 v2, -1, 0
.Lloop:
	global_load_lds_dword v[0:1], off
	s_add_u32 m0, m0, 0x100
	s_add_i32 s1, s1, -1
	s_cmp_lg_u32 s1, 0
	s_cbranch_scc1 .Lloop
	v_mbcnt_hi_u32_b32 v2, -1, v2
	v_lshl_add_u32 v2, v2, 2, s0
	s_waitcnt vmcnt(2)
	ds_read_b32 v0, v2
	s_waitcnt vmcnt(0) lgkmcnt(0)
	s_setpc_b64 s[30:31]
