//===- LoadImage.cpp - Builds an image, finds a kernel --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: loadimage <image> <kernel> [<library image>]
// Does all that needs no execution, so it works on a simulated device.
//
//===----------------------------------------------------------------------===//

#include "offload/OffloadExtensions.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

static void check(ol_result_t Result) {
  if (!Result)
    return;
  printf("error %d: %s\n", Result->Code, Result->Details);
  exit(1);
}

static ol_program_handle_t load(ol_device_handle_t Device, const char *Path) {
  std::ifstream File(Path, std::ios::binary);
  std::string Image(std::istreambuf_iterator<char>(File), {});
  ol_program_handle_t Program = nullptr;
  check(olCreateProgram(Device, Image.data(), Image.size(), &Program));
  return Program;
}

int main(int Argc, char **Argv) {
  if (Argc < 3) {
    fprintf(stderr, "usage: loadimage <image> <kernel> [<library image>]\n");
    return 2;
  }
  ol_device_handle_t Device = nullptr;
  check(olInit());
  check(olIterateDevices(
      [](ol_device_handle_t First, void *Out) {
        *static_cast<ol_device_handle_t *>(Out) = First;
        return false;
      },
      &Device));
  if (Argc > 3)
    load(Device, Argv[3]);
  ol_program_handle_t Program = load(Device, Argv[1]);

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
  ol_kernel_launch_size_args_t Sizes{1, {1, 1, 1}, {1, 1, 1}, 0};
  if (ol_result_t Refusal =
          olLaunchKernel(nullptr, Device, Kernel, Wrong, sizeof(Wrong), &Sizes))
    puts(Refusal->Details);

  ol_queue_handle_t Queue = nullptr;
  void *Ptr = nullptr;
  check(olCreateQueue(Device, &Queue));
  for (auto Kind :
       {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED})
    check(olMemAlloc(Device, Kind, 100, &Ptr));
  bool CanRegister = false;
  std::string Plain(20000, ' ');
  check(
      olxGetDeviceFeature(Device, OLX_FEATURE_HOST_REGISTRATION, &CanRegister));
  if (CanRegister) {
    check(olMemRegister(Device, Plain.data(), Plain.size(), 0, &Ptr));
    check(olMemUnregister(Device, Plain.data()));
    puts("registered host memory");
  }
  check(olShutDown());
  puts("shut down");
}
