//===- Launcher.h - Launches that are checked -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_LAUNCHER_H
#define OFFLOAD_BENCHMARKS_LAUNCHER_H

#include "Example.h"

#include <offload/OffloadExtensions.h>

#include <dlfcn.h>

namespace benchmark {

using namespace example;

constexpr ol_kernel_launch_size_args_t OneItem{1, {1, 1, 1}, {1, 1, 1}};

/// A queue, with a total on the device that tells whether its launches ran.
class Launcher {
public:
  Launcher(const Session &S, ol_symbol_handle_t Kernel)
      : Device(S.Device), Kernel(Kernel), Total(S, {0}) {
    check(olCreateQueue(Device, &Queue));
  }
  ~Launcher() { check(olDestroyQueue(Queue)); }

  void launch(int64_t Step) {
    struct {
      int64_t *Total;
      int64_t Step, Times;
    } Arguments{Total.data(), Step, 3};
    if (ol_result_t Failed = olLaunchKernel(Queue, Device, Kernel, &Arguments,
                                            sizeof(Arguments), &OneItem))
      check(Failed);
  }
  void launchWithArray(int64_t Step) {
    int64_t *Address = Total.data(), Times = 3;
    const void *Values[] = {static_cast<const void *>(&Address), &Step, &Times};
    static constexpr size_t Sizes[] = {sizeof(void *), sizeof(Step),
                                       sizeof(Times)};
    if (ol_result_t Failed = LaunchWithArray(Queue, Device, Kernel, 3, Values,
                                             Sizes, &OneItem, nullptr))
      check(Failed);
  }
  /// Makes \p Count launches, each with other arguments than the one before.
  void launchMany(int Count) {
    for (int I = 1; I <= Count; ++I)
      launch(I);
    expectMany(Count);
  }
  void expectMany(int64_t Count) { Expected += 3 * Count * (Count + 1) / 2; }
  void finish() { check(olSyncQueue(Queue)); }

  void verify() {
    finish();
    if (Total.read()[0] != Expected)
      fail("the launches gave a wrong total");
  }

  ol_queue_handle_t Queue = nullptr;
  int64_t Expected = 0;

private:
  /// The program also runs on LLVM's liboffload, so it must link no extension.
  decltype(&olxLaunchKernel) LaunchWithArray =
      reinterpret_cast<decltype(&olxLaunchKernel)>(
          dlsym(RTLD_DEFAULT, "olxLaunchKernel"));
  ol_device_handle_t Device;
  ol_symbol_handle_t Kernel;
  DeviceArray<int64_t> Total;
};

} // namespace benchmark

#endif
