/* GCC keeps a vector that is wider than the registers in memory, which is many times slower. So a
 * CLONED function works on a cache line as two vectors of 32 bytes. */
#ifndef GGSD_CORE_HALVES_H
#define GGSD_CORE_HALVES_H

#define FOR_HALVES(h) _Pragma("GCC unroll 2") for (int h = 0; (h) < 2; (h)++)

#endif
