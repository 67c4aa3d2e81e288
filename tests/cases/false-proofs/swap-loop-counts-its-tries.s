f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_dword v4, v[0:1], off
	s_mov_b64 s[4:5], 0
	s_mov_b32 s6, 0
.LBB0_1:
	s_waitcnt vmcnt(0)
	v_add_f32_e32 v3, v4, v2
	global_atomic_cmpswap v3, v[0:1], v[3:4], off glc
	s_waitcnt vmcnt(0)
	s_add_i32 s6, s6, 1
	s_cmpk_eq_u32 s6, 1000
	s_cbranch_scc1 .LBB0_2
	v_cmp_eq_u32_e32 vcc, v3, v4
	s_or_b64 s[4:5], vcc, s[4:5]
	v_mov_b32_e32 v4, v3
	s_andn2_b64 exec, exec, s[4:5]
	s_cbranch_execnz .LBB0_1
.LBB0_2:
	s_or_b64 exec, exec, s[4:5]
	s_setpc_b64 s[30:31]
