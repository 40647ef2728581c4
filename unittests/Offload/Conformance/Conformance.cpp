//===- Conformance.cpp - The devices that the suite runs on ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

namespace offload::test {

static ol_device_handle_t OnOwnContext = nullptr;

bool isOnOwnContext(ol_device_handle_t Device) {
  return Device == OnOwnContext;
}

std::vector<ol_device_handle_t>
devicesWith(std::optional<olx_feature_t> Feature) {
  struct ShutDown : testing::Environment {
    void TearDown() override { EXPECT_OK(olShutDown()); }
  };
  static const std::vector<ol_device_handle_t> All = [] {
    EXPECT_OK(olInit());
    testing::AddGlobalTestEnvironment(new ShutDown);
    std::vector<ol_device_handle_t> Listed = listDevices();
    if (const char *Only = std::getenv("OFFLOAD_TEST_DEVICE"))
      return std::vector{Listed.at(std::stoul(Only)), Listed.back()};
    if (std::getenv("OFFLOAD_TEST_IMPORT")) {
      olx_native_device_t Native = withNewContext(Listed.front());
      check(olxImportDevice(&Native, OLX_OWNERSHIP_TRANSFER, &OnOwnContext));
      return std::vector{OnOwnContext, Listed.back()};
    }
    if (has(Listed.front(), OLX_FEATURE_SUB_DEVICES))
      Listed.insert(Listed.end() - 1, listDevices(Listed.front()).back());
    return Listed;
  }();
  std::vector<ol_device_handle_t> Devices = All;
  if (Feature)
    std::erase_if(Devices, [&](auto Device) { return !has(Device, *Feature); });
  return Devices;
}

std::string nameDevice(const testing::TestParamInfo<ol_device_handle_t> &Info) {
  return getNode(Info.param, "Device Type") + std::to_string(Info.index);
}

} // namespace offload::test
