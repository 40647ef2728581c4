//===- MatrixProduct.cpp - A tiled product with local memory --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "Example.h"

using namespace example;

int main() {
  Session S;
  std::printf("Device: %s\n", S.deviceName().c_str());
  ol_symbol_handle_t Kernel =
      S.loadKernel("MatrixProduct.spv", "matrix_product");

  const uint32_t N = S.isGPU() ? 2048 : 512;
  std::vector<float> HostA = randomWholeNumbers<float>(N * N, 9);
  std::vector<float> HostB = randomWholeNumbers<float>(N * N, 9);
  DeviceArray A(S, HostA), B(S, HostB), C(S, std::vector<float>(N * N));

  struct {
    const float *A, *B;
    float *C;
    uint32_t N;
  } Arguments{A.data(), B.data(), C.data(), N};
  constexpr uint32_t Tile = 16;
  ol_kernel_launch_size_args_t Size{.Dimensions = 2,
                                    .NumGroups = {N / Tile, N / Tile, 1},
                                    .GroupSize = {Tile, Tile, 1}};
  auto Launch = [&] {
    check(olLaunchKernel(S.Queue, S.Device, Kernel, &Arguments,
                         sizeof(Arguments), &Size));
  };

  Launch();
  if (!isProduct(HostA, HostB, C.read(), N))
    fail("the product is wrong");

  std::printf("Matrix product of %u x %u floats: correct, %.1f GFLOP/s\n", N, N,
              2.0 * N * N * N / S.time(5, Launch) / 1e9);
}
