//===- Example.h - What every example starts from ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Only LLVM 22's public offload API is used. A call that fails ends the program
// with its message.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_EXAMPLES_EXAMPLE_H
#define OFFLOAD_EXAMPLES_EXAMPLE_H

#include <OffloadAPI.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace example {

[[noreturn]] inline void fail(const std::string &Message) {
  std::fflush(stdout);
  std::fprintf(stderr, "error: %s\n", Message.c_str());
  std::exit(EXIT_FAILURE);
}

inline void check(ol_result_t Result) {
  if (Result != OL_SUCCESS)
    fail(Result->Details ? Result->Details
                         : "error code " + std::to_string(Result->Code));
}

inline std::vector<ol_device_handle_t> listDevices() {
  std::vector<ol_device_handle_t> Devices;
  check(olIterateDevices(
      [](ol_device_handle_t Next, void *List) {
        static_cast<decltype(Devices) *>(List)->push_back(Next);
        return true;
      },
      &Devices));
  return Devices;
}

template <typename T>
T getDeviceInfo(ol_device_handle_t Device, ol_device_info_t Key) {
  T Value[1];
  check(olGetDeviceInfo(Device, Key, sizeof(Value), Value));
  return Value[0];
}

inline std::string getDeviceName(ol_device_handle_t Device) {
  size_t Size = 0;
  check(olGetDeviceInfoSize(Device, OL_DEVICE_INFO_NAME, &Size));
  std::vector<char> Name(Size);
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, Size, Name.data()));
  return Name.data();
}

inline ol_platform_backend_t getBackend(ol_device_handle_t Device) {
  ol_platform_backend_t Backend = OL_PLATFORM_BACKEND_UNKNOWN;
  check(olGetPlatformInfo(
      getDeviceInfo<ol_platform_handle_t>(Device, OL_DEVICE_INFO_PLATFORM),
      OL_PLATFORM_INFO_BACKEND, sizeof(Backend), &Backend));
  return Backend;
}

inline std::filesystem::path getKernelFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() /
         "../share/kernels";
}

inline std::vector<char> readKernelFile(const std::string &File) {
  std::filesystem::path Path = getKernelFolder() / File;
  std::ifstream Stream(Path, std::ios::binary);
  if (!Stream)
    fail("cannot read " + Path.string());
  return {std::istreambuf_iterator<char>(Stream), {}};
}

/// A device with a queue on it. For one thread.
class Session {
public:
  /// Takes the device \p Index of listDevices, or the first Level Zero one.
  explicit Session(std::optional<size_t> Index = std::nullopt) {
    check(olInit());
    Device = Index ? listDevices().at(*Index)
                   : findDevice(OL_PLATFORM_BACKEND_LEVEL_ZERO);
    if (!Device)
      fail("no Level Zero device; llvm-offload-device-info tells why");
    Host = findDevice(OL_PLATFORM_BACKEND_HOST);
    check(olCreateQueue(Device, &Queue));
  }
  Session(const Session &) = delete;
  ~Session() {
    check(olDestroyQueue(Queue));
    for (ol_program_handle_t Program : Programs)
      check(olDestroyProgram(Program));
    check(olShutDown());
  }

  std::string deviceName() const { return getDeviceName(Device); }

  bool isGPU() const {
    return getDeviceInfo<ol_device_type_t>(Device, OL_DEVICE_INFO_TYPE) ==
           OL_DEVICE_TYPE_GPU;
  }

  /// Builds \p File, a module in the kernel folder.
  ol_program_handle_t loadProgram(const std::string &File) {
    std::vector<char> Image = readKernelFile(File);
    ol_program_handle_t &Program = Programs.emplace_back();
    check(olCreateProgram(Device, Image.data(), Image.size(), &Program));
    return Program;
  }

  ol_symbol_handle_t loadKernel(const std::string &File, const char *Name) {
    ol_symbol_handle_t Kernel = nullptr;
    check(olGetSymbol(loadProgram(File), Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
    return Kernel;
  }

  /// Seconds for each of \p Count calls of \p Enqueue, until the queue is idle.
  template <typename Function> double time(int Count, Function Enqueue) const {
    check(olSyncQueue(Queue));
    auto Start = std::chrono::steady_clock::now();
    for (int I = 0; I < Count; ++I)
      Enqueue();
    check(olSyncQueue(Queue));
    std::chrono::duration<double> Elapsed =
        std::chrono::steady_clock::now() - Start;
    return Elapsed.count() / Count;
  }

  ol_device_handle_t Device = nullptr;
  ol_device_handle_t Host = nullptr;
  ol_queue_handle_t Queue = nullptr;

private:
  static ol_device_handle_t findDevice(ol_platform_backend_t Wanted) {
    for (ol_device_handle_t Candidate : listDevices())
      if (getBackend(Candidate) == Wanted)
        return Candidate;
    return nullptr;
  }

  std::vector<ol_program_handle_t> Programs;
};

/// Owns a copy of a vector in device memory. It must not outlive its session.
template <typename T> class DeviceArray {
public:
  DeviceArray(const Session &Owner, const std::vector<T> &Values)
      : Owner(Owner), Count(Values.size()) {
    check(olMemAlloc(Owner.Device, OL_ALLOC_TYPE_DEVICE, bytes(), &Data));
    check(olMemcpy(Owner.Queue, Data, Owner.Device, Values.data(), Owner.Host,
                   bytes()));
    check(olSyncQueue(Owner.Queue));
  }
  DeviceArray(const DeviceArray &) = delete;
  ~DeviceArray() { check(olMemFree(Data)); }

  T *data() const { return static_cast<T *>(Data); }
  size_t bytes() const { return Count * sizeof(T); }

  /// The contents once the work queued so far is done.
  std::vector<T> read() const {
    std::vector<T> Values(Count);
    check(olMemcpy(Owner.Queue, Values.data(), Owner.Host, Data, Owner.Device,
                   bytes()));
    check(olSyncQueue(Owner.Queue));
    return Values;
  }

private:
  const Session &Owner;
  size_t Count;
  void *Data = nullptr;
};

/// Random whole numbers from 1 to \p Max. Sums and products of small ones are
/// exact in floating point, so results can be compared for equality.
template <typename T>
std::vector<T> randomWholeNumbers(size_t Count, unsigned Max) {
  std::minstd_rand Random(std::random_device{}());
  std::vector<T> Values(Count);
  for (T &Value : Values)
    Value = static_cast<T>(Random() % Max + 1);
  return Values;
}

/// Whether C = A B for N x N matrices of small whole numbers. Comparing C x
/// with A (B x) for a random x involves every element, in quadratic time.
inline bool isProduct(const std::vector<float> &A, const std::vector<float> &B,
                      const std::vector<float> &C, size_t N) {
  auto Times = [N](const std::vector<float> &M, const std::vector<double> &X) {
    std::vector<double> Y(N);
    for (size_t Row = 0; Row < N; ++Row)
      for (size_t Column = 0; Column < N; ++Column)
        Y[Row] += M[Row * N + Column] * X[Column];
    return Y;
  };
  std::vector<double> X = randomWholeNumbers<double>(N, 1 << 16);
  return Times(C, X) == Times(A, Times(B, X));
}

} // namespace example

#endif
