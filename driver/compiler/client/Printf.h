//===- Printf.h - What kernels print ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For the driver library: link ZePortableCompilerClient.
//
// A kernel's printf appends a record to a buffer. Records hold copies of their
// strings, so formatting needs neither the module nor the device, and any
// number of running kernels may share a buffer.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_PRINTF_H
#define OFFLOAD_DRIVER_COMPILER_PRINTF_H

#include <cstdint>
#include <span>
#include <string>

namespace zep::compiler {

/// The start of a buffer, aligned to 8 bytes. Capacity bytes follow it. Kernels
/// update it with device-scope atomics. Zero Used and Dropped to empty it.
struct PrintfHeader {
  uint32_t Capacity = 0;
  uint32_t Used = 0;    ///< Never above Capacity.
  uint32_t Dropped = 0; ///< Calls that found no room, and returned -1.
  uint32_t Reserved = 0;
};

struct PrintedText {
  std::string Output, Errors;
};

/// The text of \p Records: the Used bytes that follow a header.
PrintedText formatPrintfRecords(std::span<const uint8_t> Records);

/// Writes that text to stdout and stderr.
void printRecords(std::span<const uint8_t> Records);

} // namespace zep::compiler

#endif
