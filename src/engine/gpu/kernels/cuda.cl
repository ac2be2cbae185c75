// What CUDA calls the few things that the kernels need. NVRTC has no standard headers.
typedef unsigned int u32;
typedef unsigned long long u64;

#define GLOBAL
#define FUNCTION static __device__
// Eight blocks to a multiprocessor leave 128 registers a thread. An H100 then holds a whole batch of traders at once.
#define ENTRY extern "C" __global__ __launch_bounds__(GROUP_SIZE, 8)
#define THREAD ((u64)blockIdx.x * blockDim.x + threadIdx.x)
#define UNDEFINED __int_as_float(0x7fc00000)
#define LEADING_ZEROS(word) __clz((int)(word))
#define ATOMIC_ADD atomicAdd
#define INLINE __forceinline__
