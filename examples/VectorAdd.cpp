//===- VectorAdd.cpp - Add two vectors on a device ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "Example.h"

using namespace example;

int main() {
  Session S;
  std::printf("Device: %s\n", S.deviceName().c_str());
  ol_symbol_handle_t Kernel = S.loadKernel("VectorAdd.spv", "vector_add");

  // No multiple of the group size, so the last group is partly idle.
  const uint32_t Count = S.isGPU() ? 30'000'000 : 4'000'100;
  std::vector<float> HostA = randomWholeNumbers<float>(Count, 1000);
  std::vector<float> HostB = randomWholeNumbers<float>(Count, 1000);
  DeviceArray A(S, HostA), B(S, HostB), Sum(S, std::vector<float>(Count));

  // The kernel's parameters, as one C struct.
  struct {
    const float *A, *B;
    float *Sum;
    uint32_t Count;
  } Arguments{A.data(), B.data(), Sum.data(), Count};
  constexpr uint32_t GroupSize = 256;
  ol_kernel_launch_size_args_t Size{
      .Dimensions = 1,
      .NumGroups = {(Count + GroupSize - 1) / GroupSize, 1, 1},
      .GroupSize = {GroupSize, 1, 1}};
  auto Launch = [&] {
    check(olLaunchKernel(S.Queue, S.Device, Kernel, &Arguments,
                         sizeof(Arguments), &Size));
  };

  Launch();
  std::vector<float> Result = Sum.read();
  for (uint32_t I = 0; I < Count; ++I)
    if (Result[I] != HostA[I] + HostB[I])
      fail("element " + std::to_string(I) + " of the sum is wrong");

  std::printf("Vector add of %u floats: correct, %.1f GB/s\n", Count,
              3 * Sum.bytes() / S.time(20, Launch) / 1e9);
}
