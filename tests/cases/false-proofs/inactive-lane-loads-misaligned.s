f:
	v_lshlrev_b32_e32 v0, 2, v0
	v_add_u32_e32 v0, vcc, s0, v0
	s_mov_b32 m0, -1
	s_mov_b32 s1, exec_hi
	s_bitset1_b32 exec_hi, 18
	ds_read_b32 v0, v0
	s_mov_b32 exec_hi, s1
	s_waitcnt lgkmcnt(0)
