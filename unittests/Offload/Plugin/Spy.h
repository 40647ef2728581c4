//===- Spy.h - Between the plugin and a driver ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SPY_H
#define OFFLOAD_SPY_H

#include "Fixture.h"
#include "support/LevelZero.h"

#include <gmock/gmock.h>

#include <functional>

namespace offload::test {

/// Puts the bundled driver, on the CPU, behind a loader whose functions a test
/// can watch, change or take away before it calls start().
class SpyTest : public testing::Test, public Session {
public:
  static void *findReal(const char *Name);

protected:
  void SetUp() override;
  void TearDown() override;

  /// Starts the library anew, on its first device.
  void start();
  void stop();
  /// Until the test ends.
  void set(const char *Name, const std::string &Value);
  void hide(const char *Name) { Overrides[Name] = nullptr; }
  std::string getReasons();

  template <int Unique, typename... Args>
  auto &replace(const char *Name, ze_result_t (*)(Args...)) {
    static std::function<ze_result_t(Args...)> Body;
    Overrides[Name] = reinterpret_cast<void *>(
        +[](Args... Values) { return Body(Values...); });
    return Body;
  }
  /// Makes the driver claim this API version and only these extensions.
  void imitateDriver(unsigned Minor, std::vector<std::string> Extensions = {});
  /// Makes each device an Intel GPU. \p IPVersion 0 is not told.
  void imitateGPU(uint32_t DeviceId, uint32_t IPVersion = 0,
                  bool Integrated = false);
  /// Keeps the options of the last build in BuildFlags.
  void watchBuilds();

  std::string BuildFlags;
  static inline std::map<std::string, void *> Overrides;

private:
  std::vector<const char *> Settings;
  bool Started = false;
};

} // namespace offload::test

// Neither refers to the function itself, which no library here defines.
#define REAL(Name) reinterpret_cast<decltype(&::Name)>(findReal(#Name))
/// SPY(zeFoo) = [&](auto... Args) { ... };
#define SPY(Name) replace<__LINE__>(#Name, decltype (&::Name)())
/// Counts the calls of a function in an int.
#define COUNT(Name, Counter)                                                   \
  SPY(Name) = [&](auto... Args) { return ++(Counter), REAL(Name)(Args...); }

#endif
