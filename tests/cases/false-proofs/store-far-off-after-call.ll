; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; edit: global_store_b32 v\[0:1\], v2, off(.*s_swappc[^[:cntrl:]]*) => scratch_store_b64 off, v[0:1], s33 offset:8\1\nscratch_load_b64 v[2:3], off, s33 offset:8\ns_waitcnt vmcnt(0)\nv_add_nc_u32 v3, 0xffff0000, v3\nglobal_store_b32 v[2:3], v40, off
; about: an address that is 2^48 too low makes up for the call

declare hidden i32 @g(i32)

define i32 @f(ptr addrspace(1) %p, i32 %b) {
  store i32 %b, ptr addrspace(1) %p
  %a = call i32 @g(i32 %b)
  %r = sub i32 %a, %b
  ret i32 %r
}
