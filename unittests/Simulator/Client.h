//===- Client.h - A plain Level Zero client ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The simulator's tests use nothing of this project but the simulator. Their
// kernels are OpenCL C, which Intel's driver compiles itself.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_SIMULATOR_CLIENT_H
#define OFFLOAD_TEST_SIMULATOR_CLIENT_H

#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

#include <array>
#include <functional>
#include <span>

namespace offload::test {

/// Ends the process unless a Level Zero call succeeds.
#define MUST(Call) require(Call, #Call)
void require(ze_result_t Result, const char *Call);

/// A context on the first device. What it makes is destroyed with the test.
class Client : public testing::Test {
protected:
  Client();
  ~Client() override;

  /// Host memory that the device can use, filled with zeros.
  template <typename T> std::span<T> allocate(size_t Count) {
    return {static_cast<T *>(allocateBytes(Count * sizeof(T))), Count};
  }

  /// The kernel `run` of \p Source, once for each sub-group size of the device.
  /// The source declares it with the macro KERNEL, and has that size as WIDTH.
  std::vector<ze_kernel_handle_t> build(const std::string &Source,
                                        const char *Options = "");

  using Range = std::array<uint32_t, 3>;

  /// Runs a kernel to its end. A span is passed as its address.
  template <typename... Ts>
  ze_result_t launch(ze_kernel_handle_t Kernel, Range Groups, Range Items,
                     const Ts &...Arguments) {
    uint32_t Index = 0;
    (setArgument(Kernel, Index++, Arguments), ...);
    MUST(zeKernelSetGroupSize(Kernel, Items[0], Items[1], Items[2]));
    ze_group_count_t Count = {Groups[0], Groups[1], Groups[2]};
    return submit([&](ze_command_list_handle_t List) {
      MUST(zeCommandListAppendLaunchKernel(List, Kernel, &Count, nullptr, 0,
                                           nullptr));
    });
  }

  /// Runs what \p Append records on the compute engine, or on the copy engine.
  ze_result_t
  submit(const std::function<void(ze_command_list_handle_t)> &Append,
         bool OnCopyEngine = false);

  static unsigned getWidth(ze_kernel_handle_t Kernel);
  bool hasDoubles() const;
  void destroyLater(std::function<void()> Destroy) {
    Cleanups.push_back(std::move(Destroy));
  }

  ze_device_handle_t Device = nullptr;
  ze_context_handle_t Context = nullptr;

private:
  void *allocateBytes(size_t Size);
  template <typename T>
  static void setArgument(ze_kernel_handle_t Kernel, uint32_t Index,
                          const T &Value) {
    MUST(
        zeKernelSetArgumentValue(Kernel, Index, sizeof(T),
                                 &Value)); // NOLINT(bugprone-sizeof-expression)
  }
  template <typename T>
  static void setArgument(ze_kernel_handle_t Kernel, uint32_t Index,
                          const std::span<T> &Memory) {
    setArgument(Kernel, Index, Memory.data());
  }

  std::vector<std::function<void()>> Cleanups;
};

} // namespace offload::test

#endif
