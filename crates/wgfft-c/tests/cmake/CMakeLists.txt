# A project that uses the installed library. scripts/test-c builds it outside the checkout.
cmake_minimum_required(VERSION 3.15)
project(smoothing C)

find_package(wgfft 0.1 REQUIRED)

add_executable(shared convolution.c)
target_link_libraries(shared PRIVATE wgfft::wgfft)

add_executable(static fused_convolution.c)
target_link_libraries(static PRIVATE wgfft::wgfft_static)
