// What the test kernels need of HIP, without its headers.
#define KERNEL __attribute__((global))
#define ID __builtin_amdgcn_workitem_id_x()

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
