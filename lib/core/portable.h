/* Marks the small functions that the CPU and GPU back ends both compile. */
#ifndef GGSD_CORE_PORTABLE_H
#define GGSD_CORE_PORTABLE_H

#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#define R123_CUDA_DEVICE __host__ __device__
#else
#define PORTABLE static inline
#endif

#endif
