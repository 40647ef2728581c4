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
  /// The label that upstream's tool prints; null if it omits this query.
  const char *Label;
  const char *JSONKey;
  std::string Text;
  llvm::json::Value Value;
};

/// A feature's name without the prefix of its constant, and whether the device
/// has it.
using NamedFeature = std::pair<const char *, bool>;

/// What is known about one device. Its pointers are valid until olShutDown.
struct DeviceReport {
  ol_device_handle_t Handle;
  std::string Title, Name;
  std::vector<Fact> Facts;
  /// The members from here on are filled only for a full report.
  std::vector<olx_info_node_t> Tree;
  std::vector<NamedFeature> Features;
  std::optional<uint64_t> FreeMemory;
  std::vector<DeviceReport> SubDevices;
};

struct Report {
  /// The caller must have called olInit.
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
