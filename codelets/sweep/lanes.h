/* A vector of BTE_LANES doubles with the usual operators: a SIMD register, or what one GPU thread holds. */
#ifndef BTE_CODELETS_SWEEP_LANES_H
#define BTE_CODELETS_SWEEP_LANES_H

#include "codelets/common/portable.h"

#define BTE_PASTE(a, b) a##b
#define BTE_EXPAND_AND_PASTE(a, b) BTE_PASTE(a, b)
#define BTE_WITH_LANES(stem) BTE_EXPAND_AND_PASTE(stem##_, BTE_LANES)

#ifdef __CUDACC__

#define BTE_LANEWISE(op)                                                                                     \
    __device__ bte_lanes &operator op##=(const bte_lanes &other)                                             \
    {                                                                                                        \
        for (int l = 0; l < BTE_LANES; l++)                                                                  \
            lane[l] op## = other.lane[l];                                                                    \
        return *this;                                                                                        \
    }                                                                                                        \
    friend __device__ bte_lanes operator op(bte_lanes left, const bte_lanes &right)                          \
    {                                                                                                        \
        return left op## = right;                                                                            \
    }

namespace
{
struct alignas(BTE_LANES > 1 ? 16 : 8) bte_lanes {
    double lane[BTE_LANES];

    bte_lanes() = default;
    __device__ bte_lanes(double value)
    {
        for (double &each : lane)
            each = value;
    }
    BTE_LANEWISE(+)
    BTE_LANEWISE(-)
    BTE_LANEWISE(*)
    BTE_LANEWISE(/)
};
} // namespace

BTE_KERNEL double bte_sum_lanes(bte_lanes lanes)
{
    double sum = lanes.lane[0];
    for (int l = 1; l < BTE_LANES; l++)
        sum += lanes.lane[l];
    return sum;
}

/* To rounding, for normal numbers. A division would also check for all others. */
BTE_KERNEL bte_lanes bte_reciprocal(bte_lanes x)
{
    bte_lanes r;
    for (int l = 0; l < BTE_LANES; l++)
        asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r.lane[l]) : "d"(x.lane[l]));
    const bte_lanes error = 1.0 - x * r;
    return r + r * (error + error * error);
}

#else

#if BTE_LANES == 8
#include <immintrin.h>
#endif

typedef double bte_lanes __attribute__((vector_size(BTE_LANES * sizeof(double)), aligned(sizeof(double))));

/* By halves, which compiles to shuffles. */
BTE_KERNEL double bte_sum_lanes(bte_lanes lanes)
{
#if BTE_LANES == 8
    lanes += __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3);
    lanes += __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5);
#elif BTE_LANES == 4
    lanes += __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1);
#endif
    return BTE_LANES == 1 ? lanes[0] : lanes[0] + lanes[BTE_LANES > 1];
}

/* To rounding. Two of Newton's steps from a rough one take a quarter of the time of AVX-512's division. */
BTE_KERNEL bte_lanes bte_reciprocal(bte_lanes x)
{
#if BTE_LANES == 8
    bte_lanes r = _mm512_rcp14_pd(x);
    const bte_lanes error = 1.0 - x * r;
    r += r * error;
    return r + r * (error * error);
#else
    return 1.0 / x;
#endif
}

#endif

BTE_KERNEL bte_lanes bte_broadcast(double value)
{
    const bte_lanes zero = {0};
    return value - zero;
}

#endif
