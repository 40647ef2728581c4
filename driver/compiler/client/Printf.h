//===- Printf.h - What kernels print ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel's printf appends a record to a buffer. Records hold copies of their
// strings, so formatting needs neither the module nor the device, and any
// number of running kernels may share a buffer.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_CLIENT_PRINTF_H
#define ZEP_COMPILER_CLIENT_PRINTF_H

#include "PrintfFormat.h"

#include <span>
#include <string>

namespace zep::compiler {

struct PrintedText {
  std::string Output, Errors;
};

/// Formats \p Records, which are the Used bytes that follow a PrintfHeader.
PrintedText formatPrintfRecords(std::span<const uint8_t> Records);

/// Formats \p Records, and writes the text to stdout and stderr.
void printRecords(std::span<const uint8_t> Records);

} // namespace zep::compiler

#endif
