; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; about: the branch for scratch memory drops the lane's number, so a pointer to another lane's is no valid input

define i64 @f(ptr addrspace(5) %p, i1 %other, i64 %x) {
  %own = addrspacecast ptr addrspace(5) %p to ptr
  %bits = ptrtoint ptr %own to i64
  %lane = select i1 %other, i64 4503599627370496, i64 0
  %moved = xor i64 %bits, %lane
  %q = inttoptr i64 %moved to ptr
  %old = atomicrmw xchg ptr %q, i64 %x monotonic
  ret i64 %old
}
