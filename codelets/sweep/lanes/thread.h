/* The lanes of one GPU thread. Include lanes.h, and not this. */
#ifndef BTE_CODELETS_SWEEP_LANES_THREAD_H
#define BTE_CODELETS_SWEEP_LANES_THREAD_H

#include "base/memory.h"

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
struct alignas(BTE_MIN(BTE_LANES * sizeof(bte_real), 16)) bte_lanes {
    bte_real lane[BTE_LANES];

    bte_lanes() = default;
    __device__ bte_lanes(bte_real value)
    {
        for (bte_real &each : lane)
            each = value;
    }
    BTE_LANEWISE(+)
    BTE_LANEWISE(-)
    BTE_LANEWISE(*)
    BTE_LANEWISE(/)
};
} // namespace

BTE_KERNEL bte_lanes bte_from_doubles(const double *values)
{
    bte_lanes lanes;
    for (int l = 0; l < BTE_LANES; l++)
        lanes.lane[l] = (bte_real)values[l];
    return lanes;
}

BTE_KERNEL bte_real bte_sum_lanes(bte_lanes lanes)
{
    bte_real sum = lanes.lane[0];
    for (int l = 1; l < BTE_LANES; l++)
        sum += lanes.lane[l];
    return sum;
}

/* To rounding, for normal numbers. A division would also check for all others. */
BTE_KERNEL bte_lanes bte_reciprocal(bte_lanes x)
{
    bte_lanes r;
#ifdef BTE_SINGLE
    for (int l = 0; l < BTE_LANES; l++)
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r.lane[l]) : "f"(x.lane[l]));
    return r;
#else
    for (int l = 0; l < BTE_LANES; l++)
        asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r.lane[l]) : "d"(x.lane[l]));
    const bte_lanes error = 1.0 - x * r;
    return r + r * (error + error * error);
#endif
}

#endif
