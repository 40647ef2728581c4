//===- DeviceChoice.cpp - LIBOFFLOAD_DEVICES ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceChoice.h"

#include "Runtime.h"
#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"

namespace offload {

Expected<std::vector<ol_device_handle_t>>
chooseDevices(ArrayRef<ol_device_handle_t> All) {
  StringRef Wanted = setting::Devices.text();
  if (Wanted.empty())
    return All.vec();

  SmallVector<std::string> Names;
  SmallVector<ol_device_handle_t> Named;
  for (auto [Number, Device] : llvm::enumerate(All)) {
    Names.push_back(std::to_string(Number));
    Named.push_back(Device);
    auto Tiles = Runtime::get()->getSubDevices(
        *Handles<DeviceObject>.find(Device).get());
    if (!Tiles)
      return Tiles.takeError();
    for (auto [Part, Tile] : llvm::enumerate(*Tiles)) {
      Names.push_back(std::to_string(Number) + "." + std::to_string(Part));
      Named.push_back(Tile);
    }
  }

  std::vector<ol_device_handle_t> Chosen;
  for (StringRef Name : llvm::split(Wanted, ',')) {
    auto *Found = llvm::find(Names, Name.trim());
    if (Found == Names.end())
      return makeError(
          OL_ERRC_INVALID_VALUE,
          toString(env::refuse(setting::Devices.Name,
                               "some of " + llvm::join(Names, ","))));
    ol_device_handle_t Device = Named[Found - Names.begin()];
    if (Device != All.back() && !llvm::is_contained(Chosen, Device))
      Chosen.push_back(Device);
  }
  Chosen.push_back(All.back());
  return Chosen;
}

} // namespace offload
