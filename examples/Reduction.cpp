//===- Reduction.cpp - A sum with local memory sized at launch ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "Example.h"

#include <numeric>

using namespace example;

int main() {
  Session S;
  std::printf("Device: %s\n", S.deviceName().c_str());
  ol_symbol_handle_t Kernel = S.loadKernel("Reduction.spv", "reduce");

  const uint32_t Count = S.isGPU() ? 60'000'000 : 4'000'000;
  std::vector<uint32_t> HostValues = randomWholeNumbers<uint32_t>(Count, 64);
  DeviceArray Values(S, HostValues), Total(S, std::vector<uint32_t>(1));

  // The kernel's local pointer takes no room in the struct: it gets
  // DynSharedMemory bytes.
  constexpr uint32_t GroupSize = 256, PerItem = 16;
  constexpr uint32_t PerGroup = GroupSize * PerItem;
  struct {
    const uint32_t *Values;
    uint32_t *Total;
    uint32_t Count, PerItem;
  } Arguments{Values.data(), Total.data(), Count, PerItem};
  ol_kernel_launch_size_args_t Size{
      .Dimensions = 1,
      .NumGroups = {(Count + PerGroup - 1) / PerGroup, 1, 1},
      .GroupSize = {GroupSize, 1, 1},
      .DynSharedMemory = GroupSize * sizeof(uint32_t)};
  auto Launch = [&] {
    const uint32_t Zero = 0;
    check(olMemFill(S.Queue, Total.data(), sizeof(Zero), &Zero, Total.bytes()));
    check(olLaunchKernel(S.Queue, S.Device, Kernel, &Arguments,
                         sizeof(Arguments), &Size));
  };

  Launch();
  uint32_t Result = Total.read()[0];
  uint32_t Expected = std::reduce(HostValues.begin(), HostValues.end());
  if (Result != Expected)
    fail("the sum is " + std::to_string(Result) + ", not " +
         std::to_string(Expected));

  std::printf("Reduction of %u integers: correct, %.1f GB/s\n", Count,
              Values.bytes() / S.time(10, Launch) / 1e9);
}
