; about: LLVM folds loads through constants that hold addresses, so their contents must be known too.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

@text = private addrspace(4) constant [4 x i8] c"abc\00"
@node = addrspace(4) constant { ptr addrspace(4), ptr addrspace(4) } { ptr addrspace(4) @node, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @text, i64 1) }
define i8 @f() {
  %next = load ptr addrspace(4), ptr addrspace(4) @node
  %field = getelementptr i8, ptr addrspace(4) %next, i64 8
  %name = load ptr addrspace(4), ptr addrspace(4) %field
  %letter = load i8, ptr addrspace(4) %name
  ret i8 %letter
}
