; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -amdgpu-lower-module-lds-strategy=table
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -amdgpu-lower-module-lds-strategy=table
; edit: v_add_u32_e32 (v[0-9]+), v => v_sub_u32_e32 \1, v
; fault: the wrong value is stored in a variable whose address comes from a table

@count = addrspace(3) global i32 poison
@flag = addrspace(3) global i8 poison

define void @f(i32 %step) noinline {
  %old = load i32, ptr addrspace(3) @count
  %new = add i32 %old, %step
  store i32 %new, ptr addrspace(3) @count
  store i8 1, ptr addrspace(3) @flag
  ret void
}

define amdgpu_kernel void @first() {
  call void @f(i32 1)
  ret void
}

define amdgpu_kernel void @second() {
  call void @f(i32 2)
  ret void
}
