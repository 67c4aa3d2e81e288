// An exchange through LDS, across a barrier.
#include "spellings.h"

extern "C" KERNEL __attribute__((amdgpu_flat_work_group_size(128, 128))) void reverse(int* data) {
  __attribute__((shared)) int tile[128];
  tile[ID] = data[ID];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  data[ID] = tile[127 - ID];
}
