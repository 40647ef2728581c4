//===- Fixture.h - What the tests of the public API share -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_FIXTURE_H
#define OFFLOAD_FIXTURE_H

#include "Programs/Client.h"

#include <gtest/gtest.h>

#include <future>
#include <map>
#include <string>
#include <vector>

namespace offload::test {

testing::AssertionResult succeeds(ol_result_t Result);
/// The details must contain \p Text.
testing::AssertionResult fails(ol_result_t Result, ol_errc_t Code,
                               const std::string &Text = "");
#define ASSERT_OK(Call) ASSERT_TRUE(offload::test::succeeds(Call))
#define EXPECT_OK(Call) EXPECT_TRUE(offload::test::succeeds(Call))
#define EXPECT_FAILS(Call, Code, ...)                                          \
  EXPECT_TRUE(                                                                 \
      offload::test::fails(Call, OL_ERRC_##Code __VA_OPT__(, ) __VA_ARGS__))

std::string getImagePath(const std::string &Name);
std::string readImage(const std::string &Name);

bool has(ol_device_handle_t Device, olx_feature_t Feature);
/// Whether the bundled driver serves it, for a test that relies on its ways.
bool isBundled(ol_device_handle_t Device);
olx_device_properties_t getProperties(ol_device_handle_t Device);
olx_native_device_t getNativeDevice(ol_device_handle_t Device);
/// The same, with a context that the caller must destroy or transfer.
olx_native_device_t withNewContext(ol_device_handle_t Device);
void *findNativeFunction(ol_device_handle_t Device, const char *Name);
/// That entry point of the library behind the variable 'Device'.
#define DRIVER(Name)                                                           \
  reinterpret_cast<decltype(&::Name)>(findNativeFunction(Device, #Name))
std::string getText(ol_device_handle_t Device, ol_device_info_t Key);
template <typename T>
T getInfo(ol_device_handle_t Device, ol_device_info_t Key) {
  T Value{};
  EXPECT_OK(olGetDeviceInfo(Device, Key, sizeof(T[1]), &Value));
  return Value;
}
/// The info tree in order. A child's key is "parent/child".
std::vector<std::pair<std::string, std::string>>
getTree(ol_device_handle_t Device);
std::string getNode(ol_device_handle_t Device, const std::string &Key);

inline ol_kernel_launch_size_args_t
items(uint32_t GroupSize = 1, uint32_t Groups = 1, size_t Shared = 0) {
  return {1, {Groups, 1, 1}, {GroupSize, 1, 1}, Shared};
}

/// Holds a queue up, in a host function, until it is opened or destroyed.
class Gate {
public:
  explicit Gate(ol_queue_handle_t Queue);
  ~Gate() { open(); }
  void open();

private:
  std::promise<void> Opened;
  bool IsOpen = false;
};

/// One device and a queue on it. What it makes is freed by leave().
class Session {
public:
  void enter(ol_device_handle_t On);
  void leave();

  ol_queue_handle_t makeQueue();
  ol_event_handle_t makeEvent(ol_queue_handle_t On);
  void *allocateBytes(size_t Size, ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE);
  ol_program_handle_t loadBytes(const std::string &Image);
  ol_program_handle_t load(const std::string &Name) {
    return loadBytes(readImage(Name));
  }
  /// For a test that destroys the program itself.
  ol_program_handle_t disown(ol_program_handle_t Program);
  ol_result_t tryLoad(const std::string &Image);
  /// From Kernels.spv if no program is given.
  ol_symbol_handle_t getKernel(const char *Name,
                               ol_program_handle_t Program = nullptr);
  void *getGlobal(const char *Name, ol_program_handle_t Program);
  bool isComplete(ol_event_handle_t Event);
  bool isEmpty(ol_queue_handle_t Which);

  template <typename T>
  T *upload(const std::vector<T> &Values,
            ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE) {
    size_t Size = Values.size() * sizeof(T);
    void *Ptr = allocateBytes(Size, Kind);
    EXPECT_OK(olMemcpy(nullptr, Ptr, Device, Values.data(), Host, Size));
    return static_cast<T *>(Ptr);
  }
  /// Waits for the queue first.
  template <typename T> std::vector<T> download(const T *Ptr, size_t Count) {
    std::vector<T> Values(Count);
    EXPECT_OK(olSyncQueue(Queue));
    EXPECT_OK(
        olMemcpy(nullptr, Values.data(), Host, Ptr, Device, Count * sizeof(T)));
    return Values;
  }
  template <typename T> T read(const T *Ptr) { return download(Ptr, 1)[0]; }

  template <typename T>
  ol_result_t launch(ol_symbol_handle_t Kernel, const T &Arguments,
                     ol_kernel_launch_size_args_t Sizes = items()) {
    return olLaunchKernel(Queue, Device, Kernel, &Arguments, sizeof(T[1]),
                          &Sizes);
  }

  ol_device_handle_t Device = nullptr, Host = nullptr;
  ol_queue_handle_t Queue = nullptr;

private:
  std::vector<ol_queue_handle_t> Queues;
  std::vector<ol_event_handle_t> Events;
  std::vector<void *> Allocations;
  std::vector<ol_program_handle_t> Programs;
  ol_program_handle_t DefaultProgram = nullptr;
};

/// The arguments of the kernel 'add'.
struct AddArguments {
  int *Data;
  int Amount;
};

using Ints = std::vector<int>;

} // namespace offload::test

#endif
