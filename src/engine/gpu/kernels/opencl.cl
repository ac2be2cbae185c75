// What OpenCL 1.2 calls the few things that the kernels need.
#pragma OPENCL FP_CONTRACT OFF
typedef uint u32;
typedef ulong u64;

#define GLOBAL __global
#define FUNCTION static
#define ENTRY __kernel
#define THREAD ((u64)get_global_id(0))
#define UNDEFINED NAN
#define LEADING_ZEROS(word) ((int)clz((u32)(word)))
#define ATOMIC_ADD atomic_add
#define INLINE __attribute__((always_inline))
