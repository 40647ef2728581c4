//===- Request.h - What a command line asks for -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_FC_REQUEST_H
#define OFFLOAD_TOOLS_OFFLOAD_FC_REQUEST_H

#include "Session.h"

#include "llvm/ADT/StringMap.h"

namespace offload::fc {

/// The command line of offload-fc, taken apart.
struct Request {
  /// Reads \p Arguments, whose response files are expanded.
  static llvm::Expected<Request> read(llvm::ArrayRef<const char *> Arguments);

  /// The arguments with which offload-cc links the program. \p Made maps each
  /// file that was compiled to the result.
  Words getLinkArguments(const llvm::StringMap<std::string> &Made) const;

  /// The arguments for flang's driver. They ask for OpenMP on the host at most.
  Words ForFlang;
  /// The flags that choose OpenMP and its targets, as the user wrote them.
  Words OpenMPFlags;
  /// The mends that tests turn off.
  Words SkippedMends;
  bool Offloads = false;
  bool HasInputs = false;
  bool Links = false;
  /// Whether the user has left the version of OpenMP to us.
  bool HasDefaultVersion = false;
  /// Whether the flags have -v, and -###.
  bool Verbose = false, DryRun = false;
};

} // namespace offload::fc

#endif
