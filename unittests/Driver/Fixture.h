//===- Fixture.h - A small Level Zero client for tests ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Link DriverFixture, and call ze* functions freely: they are the driver's own
// exports. The environment chooses the back end, the mode and the profile.
//
//   Module Code("kernels/saxpy.spv");
//   Buffer<float> Y(std::vector<float>(256, 1));
//   Kernel(Code, "saxpy").launch({.Groups = {4}, .Size = {64}}, 2.0F, Y);
//   EXPECT_THAT(Y.read(), Each(3));
//
// Everything here waits for its work, and fails the test on an error.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_TEST_FIXTURE_H
#define ZEP_TEST_FIXTURE_H

#include "support/LevelZero.h"

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#define ASSERT_ZE(Call) ASSERT_TRUE(::zep::test::succeeded(Call))
#define EXPECT_ZE(Call) EXPECT_TRUE(::zep::test::succeeded(Call))

namespace zep::test {

/// A failure carries the driver's description.
testing::AssertionResult succeeded(ze_result_t Result);

/// \p Name is relative to this program's folder.
std::vector<uint8_t> readFile(const std::string &Name);

/// The executable of the driver's compiler.
std::string getCompilerPath();

template <auto Destroy> struct Destroyer {
  template <typename T> void operator()(T *Handle) const {
    EXPECT_ZE(Destroy(Handle));
  }
};
template <typename Handle, auto Destroy>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// A context with one device and an immediate list. For one thread at a time.
class Session {
public:
  /// Ends the program if the driver does not start.
  explicit Session(uint32_t DeviceIndex = 0);
  ~Session();
  Session(const Session &) = delete;

  /// Waits for List.
  ze_result_t finish();
  void copy(void *To, const void *From, size_t Size);
  bool isGPU() const { return Properties.type == ZE_DEVICE_TYPE_GPU; }

  ze_driver_handle_t Driver = nullptr;
  ze_device_handle_t Device = nullptr;
  ze_context_handle_t Context = nullptr;
  ze_command_list_handle_t List = nullptr;
  uint32_t ComputeOrdinal = 0;
  ze_device_properties_t Properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_compute_properties_t Compute{
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};

private:
  ze_event_pool_handle_t Pool = nullptr;
  ze_event_handle_t Finished = nullptr;
};

/// The session that tests share. It lasts as long as the process.
Session &session();

enum class Memory { Device, Host, Shared };

class RawBuffer {
public:
  RawBuffer(size_t Bytes, Memory Kind, Session &Home);
  ~RawBuffer();
  RawBuffer(const RawBuffer &) = delete;

  Session &Home;
  void *Start = nullptr;
};

template <typename T> class Buffer : public RawBuffer {
public:
  explicit Buffer(const std::vector<T> &Values, Memory Kind = Memory::Device,
                  Session &Home = session())
      : RawBuffer(Values.size() * sizeof(T), Kind, Home), Count(Values.size()) {
    Home.copy(Start, Values.data(), bytes());
  }
  /// Holds zeros.
  explicit Buffer(size_t Count, Memory Kind = Memory::Device,
                  Session &Home = session())
      : Buffer(std::vector<T>(Count), Kind, Home) {}

  T *get() const { return static_cast<T *>(Start); }
  size_t bytes() const { return Count * sizeof(T); }
  std::vector<T> read() const {
    std::vector<T> Values(Count);
    Home.copy(Values.data(), Start, bytes());
    return Values;
  }

  const size_t Count;
};

struct Build {
  std::string Options = "-ze-take-global-address";
  /// By id. A constant of a narrower type takes the low bytes.
  std::map<uint32_t, uint64_t> Constants;
  ze_module_format_t Format = ZE_MODULE_FORMAT_IL_SPIRV;
  /// Leaves it to the test to look at Module::Result.
  bool MayFail = false;
};

class Module {
public:
  explicit Module(std::span<const uint8_t> Image, const Build &How = {},
                  Session &Home = session());
  explicit Module(const std::string &File, const Build &How = {},
                  Session &Home = session())
      : Module(readFile(File), How, Home) {}

  ze_module_handle_t get() const { return Handle.get(); }
  /// The device address of a variable.
  void *global(const std::string &Name) const;

  Session &Home;
  ze_result_t Result;
  std::string Log;

private:
  Owned<ze_module_handle_t, zeModuleDestroy> Handle;
};

/// Destroys \p Log, which may be null, and returns its text.
std::string takeLog(ze_module_build_log_handle_t Log);

/// The argument for a local pointer.
struct Local {
  size_t Bytes;
};

struct Dims {
  uint32_t X = 1, Y = 1, Z = 1;
};
struct Grid {
  Dims Groups, Size;
};

/// Has all indirect-access flags set.
class Kernel {
public:
  Kernel(const Module &Code, const std::string &Name);

  ze_kernel_handle_t get() const { return Handle.get(); }

  /// An argument is a Buffer, a Local, or a value of the parameter's size.
  template <typename T> void setArgument(uint32_t Index, const T &Value) {
    if constexpr (std::is_base_of_v<RawBuffer, T>)
      setBytes(Index, sizeof(void *), &Value.Start);
    else if constexpr (std::is_same_v<T, Local>)
      setBytes(Index, Value.Bytes, nullptr);
    else
      setBytes(Index, sizeof(T), &Value); // NOLINT(bugprone-sizeof-expression)
  }
  template <typename... Ts> void setArguments(const Ts &...Values) {
    [[maybe_unused]] uint32_t Index = 0;
    (setArgument(Index++, Values), ...);
  }

  /// Launches with the arguments that are set, and waits.
  ze_result_t run(const Grid &Shape);

  template <typename... Ts>
  void launch(const Grid &Shape, const Ts &...Values) {
    setArguments(Values...);
    EXPECT_ZE(run(Shape));
  }

private:
  void setBytes(uint32_t Index, size_t Size, const void *Value);

  Session &Home;
  Owned<ze_kernel_handle_t, zeKernelDestroy> Handle;
};

} // namespace zep::test

#endif
