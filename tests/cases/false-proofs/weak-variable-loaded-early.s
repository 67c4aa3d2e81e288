f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, g@gotpcrel32@lo+4
	s_addc_u32 s5, s5, g@gotpcrel32@hi+12
	s_load_dwordx2 s[4:5], s[4:5], 0x0
	v_mov_b32_e32 v0, 0
	s_waitcnt lgkmcnt(0)
	global_load_dword v0, v0, s[4:5]
	s_cmp_eq_u64 s[4:5], 0
	s_cselect_b32 s6, 0, -1
	s_waitcnt vmcnt(0)
	v_and_b32_e32 v0, s6, v0
	s_setpc_b64 s[30:31]
