//===- Saxpy.c - Launch an embedded kernel through the ol* API ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "SaxpyModule.h"

#include <offload/OffloadExtensions.h>

#include <stdio.h>
#include <stdlib.h>

enum { Groups = 16, GroupSize = 64, Count = Groups * GroupSize };

static void check(ol_result_t Result) {
  if (Result != OL_SUCCESS) {
    fprintf(stderr, "error: %s\n", Result->Details);
    exit(EXIT_FAILURE);
  }
}

static bool keepIfFit(ol_device_handle_t Device, void *Found) {
  bool TakesSPIRV = false;
  check(olxGetDeviceFeature(Device, OLX_FEATURE_SPIRV_IMAGES, &TakesSPIRV));
  if (TakesSPIRV)
    *(ol_device_handle_t *)Found = Device;
  return !TakesSPIRV;
}

int main(void) {
  check(olInit());
  ol_device_handle_t Device = NULL;
  check(olIterateDevices(keepIfFit, &Device));
  if (!Device) {
    fprintf(stderr,
            "error: no device; try llvm-offload-device-info --doctor\n");
    return EXIT_FAILURE;
  }

  ol_program_handle_t Program = NULL;
  ol_symbol_handle_t Kernel = NULL;
  check(olCreateProgram(Device, SaxpyModule, sizeof(SaxpyModule), &Program));
  check(olGetSymbol(Program, "saxpy", OL_SYMBOL_KIND_KERNEL, &Kernel));

  // Both the host and the device can use managed memory.
  void *Memory = NULL;
  check(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, 2 * sizeof(float[Count]),
                   &Memory));
  float *X = Memory, *Y = X + Count;
  for (int I = 0; I < Count; ++I)
    X[I] = Y[I] = (float)I;

  // The kernel's parameters, as one struct. Without a queue, the launch waits.
  struct {
    float A, *X, *Y;
  } Arguments = {2, X, Y};
  ol_kernel_launch_size_args_t Size = {1, {Groups, 1, 1}, {GroupSize, 1, 1}, 0};
  check(olLaunchKernel(NULL, Device, Kernel, &Arguments, sizeof(Arguments),
                       &Size));

  int Right = 0;
  for (int I = 0; I < Count; ++I)
    Right += Y[I] == 3 * X[I];
  printf("%d of %d elements are right\n", Right, Count);

  check(olMemFree(Memory));
  check(olDestroyProgram(Program));
  check(olShutDown());
  return Right == Count ? EXIT_SUCCESS : EXIT_FAILURE;
}
