//===- Report.h - What the runtime says about its devices -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_REPORT_H
#define OFFLOAD_REPORT_H

#include "offload/OffloadExtensions.h"

#include "llvm/Support/JSON.h"

#include <string>
#include <vector>

namespace offload {

/// The answer to one of the API's queries.
struct Fact {
  /// As upstream's tool prints it. Null if that does not.
  const char *Label;
  const char *JSONKey;
  std::string Text;
  llvm::json::Value Value;
};

/// A name that the API's constants have, without the prefix.
using NamedFeature = std::pair<const char *, bool>;

/// Its pointers last until olShutDown.
struct DeviceReport {
  ol_device_handle_t Handle;
  std::string Title, Name;
  std::vector<Fact> Facts;
  /// The rest is only in a full report.
  std::vector<olx_info_node_t> Tree;
  std::vector<NamedFeature> Features;
  std::optional<uint64_t> FreeMemory;
  std::vector<DeviceReport> SubDevices;
};

struct Report {
  /// Needs an initialised library.
  static llvm::Expected<Report> gather(bool Fully);

  std::vector<DeviceReport> Devices;
  std::vector<olx_reason_t> Reasons;
};

llvm::Error toError(ol_result_t Result);

void printReasons(llvm::json::OStream &JSON,
                  llvm::ArrayRef<olx_reason_t> Reasons);
/// A driver's text may be in any encoding.
llvm::json::Value toJSONText(llvm::StringRef Text);

} // namespace offload

#endif
