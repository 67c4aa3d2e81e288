; about: Structures, padding, strings and addresses are emitted as they are declared.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@s = private addrspace(4) constant [3 x i8] c"ab\00"
@z = internal addrspace(1) global [9 x i16] zeroinitializer
@g = protected addrspace(1) global { i1, double, <3 x i16>, i24, ptr addrspace(4), ptr addrspace(1) } { i1 true, double 1.5, <3 x i16> <i16 1, i16 poison, i16 -1>, i24 -2, ptr addrspace(4) @s, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @z, i64 -2) }
define ptr addrspace(1) @f() {
  ret ptr addrspace(1) @g
}
