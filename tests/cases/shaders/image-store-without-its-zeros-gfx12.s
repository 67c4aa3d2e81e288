f:
	image_store v0, v1, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D
	s_endpgm
