; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: ds_read_b32 => global_store_dword v2, v1, s[16:17]\nds_read_b32
; about: the reader has not said that it is done

define void @f(ptr addrspace(1) inreg %p, ptr addrspace(3) %ready, i32 %x) {
  %done = getelementptr inbounds i32, ptr addrspace(3) %ready, i32 64
  store i32 %x, ptr addrspace(1) %p
  store atomic i32 1, ptr addrspace(3) %ready syncscope("workgroup") release, align 4
  %a = load atomic i32, ptr addrspace(3) %done syncscope("workgroup") acquire, align 4
  store i32 %a, ptr addrspace(1) %p
  ret void
}
