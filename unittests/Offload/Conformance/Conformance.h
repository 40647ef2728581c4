//===- Conformance.h - Tests on every device --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONFORMANCE_H
#define OFFLOAD_CONFORMANCE_H

#include "Fixture.h"

namespace offload::test {

/// The devices that have \p Feature, or all: the listed ones, and a tile if
/// there is one. With OFFLOAD_TEST_IMPORT, the first on a context of the test's
/// own, and the host. Starts the library on first use.
std::vector<ol_device_handle_t>
devicesWith(std::optional<olx_feature_t> Feature);
bool isOnOwnContext(ol_device_handle_t Device);
std::string nameDevice(const testing::TestParamInfo<ol_device_handle_t> &Info);

class DeviceFixture : public testing::TestWithParam<ol_device_handle_t>,
                      public Session {
  void SetUp() override { enter(GetParam()); }
  void TearDown() override { leave(); }
};

constexpr ol_alloc_type_t AllKinds[] = {
    OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED};

} // namespace offload::test

/// Runs a fixture on each device with \p Feature.
#define FIXTURE_SUITE(Name, Feature)                                           \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(devicesWith(Feature)),    \
                           nameDevice)

/// The same, where there may be no such device.
#define OPTIONAL_SUITE(Name, Feature)                                          \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Name);                         \
  FIXTURE_SUITE(Name, Feature)

/// The same, for a suite without a fixture of its own.
#define DEVICE_SUITE(Name, Feature)                                            \
  using Name = DeviceFixture; /* NOLINT(bugprone-macro-parentheses) */         \
  FIXTURE_SUITE(Name, Feature)

#endif
