f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_nop 1
	v_mfma_f32_32x32x2_f32 v[4:19], v0, v1, v[2:17]
	s_nop 15
	s_nop 3
	v_mov_b32_e32 v0, v4
	s_setpc_b64 s[30:31]
