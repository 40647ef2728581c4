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

/// Declares a suite that runs on each device with \p Feature.
#define DEVICE_SUITE(Name, Feature)                                            \
  using Name = DeviceFixture; /* NOLINT(bugprone-macro-parentheses) */         \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(devicesWith(Feature)),    \
                           nameDevice)

/// Runs a fixture on each device with \p Feature, of which there may be none.
#define OPTIONAL_SUITE(Name, Feature)                                          \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Name);                         \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(devicesWith(Feature)),    \
                           nameDevice)

#endif
