//===- LoadImage.cpp - Builds an image, finds a kernel --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: loadimage <image> <kernel> [<library image>]
// Runs nothing, so it works on a simulated device.
//
//===----------------------------------------------------------------------===//

#include "Client.h"

using namespace offload::test;

int main(int Argc, char **Argv) {
  if (Argc < 3) {
    fprintf(stderr, "usage: loadimage <image> <kernel> [<library image>]\n");
    return 2;
  }
  check(olInit());
  ol_device_handle_t Device = listDevices().front();
  if (Argc > 3)
    loadProgram(Device, readFile(Argv[3]));
  ol_program_handle_t Program = loadProgram(Device, readFile(Argv[1]));

  ol_symbol_handle_t Kernel = nullptr;
  olx_kernel_info_t Info{sizeof(Info)};
  size_t GroupSize = 0;
  ol_code_location_t Here{"main", "Load\nImage.cpp", 12, 3};
  check(olGetSymbolWithCodeLoc(Program, Argv[2], OL_SYMBOL_KIND_KERNEL, &Kernel,
                               &Here));
  printf("found '%s'\n", Argv[2]);
  check(olxGetKernelInfo(Kernel, &Info));
  check(olCalculateOptimalOccupancy(Device, Kernel, 0, &GroupSize));
  printf("%u parameters; groups of %zu\n", Info.NumParameters, GroupSize);

  // No kernel takes this, so the refusal shows the layout that was derived.
  const char Wrong[1000] = {};
  if (ol_result_t Refusal = olLaunchKernel(nullptr, Device, Kernel, Wrong,
                                           sizeof(Wrong), &OneItem))
    puts(Refusal->Details);
  check(olShutDown());
  puts("shut down");
}
