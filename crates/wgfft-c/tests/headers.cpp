// Tests the code in the headers, from C++.

#include <cuda_fp16.h>

#include "harness.h"

TEST(allocations_take_any_pointer_type) {
    float *device, *pitched, *pinned, *mapped;
    const double2 *managed;
    size_t pitch;
    cudaEvent_t event;
    OK(cudaMalloc(&device, 8));
    OK(cudaMallocPitch(&pitched, &pitch, 8, 2));
    OK(cudaMallocHost(&pinned, 8));
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    OK(cudaMallocManaged(&managed, 16));
    OK(cudaEventCreate(&event, cudaEventDisableTiming));
    OK(cudaMemsetAsync(device, 0xff, 8));
    OK(cudaMemcpyAsync(mapped, device, 8, cudaMemcpyDefault));
    OK(cudaEventRecord(event));
    OK(cudaEventSynchronize(event));
    EXPECT(isnan(pinned[1]));
    OK(cudaEventDestroy(event));
    OK(cudaFree(device));
    OK(cudaFree(pitched));
    OK(cudaFree(const_cast<double2 *>(managed)));
    OK(cudaFreeHost(pinned));
}

TEST(complex_arithmetic_is_right) {
    static_assert(alignof(cuComplex) == 8 && alignof(cuDoubleComplex) == 16, "as in CUDA");
    const cuComplex a = make_cuComplex(1, 2), b = make_cuComplex(3, -4);
    const auto is = [](cuComplex z, float x, float y) { return hypotf(z.x - x, z.y - y) < 1e-6f; };
    EXPECT(is(cuCaddf(a, b), 4, -2) && is(cuCsubf(a, b), -2, 6) && is(cuConjf(a), 1, -2));
    EXPECT(is(cuCmulf(a, b), 11, 2) && is(cuCfmaf(a, b, a), 12, 4) &&
           is(cuCdivf(a, b), -0.2f, 0.4f));
    EXPECT(cuCabsf(b) == 5 && cuCrealf(a) == 1 && cuCimag(cuComplexFloatToDouble(a)) == 2);
    const cuDoubleComplex huge = make_cuDoubleComplex(3e300, 4e300);
    EXPECT(is(cuComplexDoubleToFloat(cuCdiv(huge, huge)), 1, 0) &&
           fabs(cuCabs(huge) / 5e300 - 1) < 1e-15);
}

TEST(every_half_converts_exactly_and_ties_go_to_the_even_one) {
    static_assert(sizeof(half) == 2 && sizeof(half2) == 4 && alignof(half2) == 4, "as in CUDA");
    const auto bits = [](double value) { return __half_as_ushort(__double2half(value)); };
    for (unsigned short low = 0; low < 0x7c00; low++) {
        const unsigned short high = low + 1;
        const double value = __half2float(__ushort_as_half(low));
        const double tie =
            (value + (high == 0x7c00 ? 65536 : __half2float(__ushort_as_half(high)))) / 2;
        EXPECT(bits(value) == low && bits(-value) == (low | 0x8000));
        EXPECT(bits(nextafter(tie, 0)) == low && bits(nextafter(tie, 1e9)) == high);
        EXPECT(bits(tie) == (low & 1 ? high : low));
    }
    EXPECT(bits(1) == 0x3c00 && bits(65504) == 0x7bff && bits(ldexp(1, -24)) == 1);
    EXPECT(bits(-INFINITY) == 0xfc00 && isnan(__half2float(__float2half(NAN))));

    half sum = 1.5f;
    sum += sum * 2;
    const half2 product = __hcmadd({1, 2}, {3, -4}, __hadd2({0.5, 1}, {0.5, 1}));
    EXPECT(sum == 4.5f && product.x == 12 && __high2float(product) == 4);
    half2 pair = product * product - product;
    pair /= half2{2, 2};
    static_assert(sizeof(sum + sum) == sizeof(half) && sizeof(sum + 1.0f) == sizeof(float),
                  "types");
    EXPECT(pair.x == 66 && pair.y == 6 && __heq(__habs(-sum++), 4.5f) && __hlt(5, sum));
}
