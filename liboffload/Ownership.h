//===- Ownership.h - Who destroys an imported handle ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OWNERSHIP_H
#define OFFLOAD_OWNERSHIP_H

#include "OffloadError.h"
#include "offload/OffloadExtensions.h"

namespace offload {

/// Whether the runtime does.
inline Expected<bool> isTransfer(olx_ownership_t Ownership) {
  if (unsigned(Ownership) > OLX_OWNERSHIP_TRANSFER)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Ownership is neither BORROW nor TRANSFER");
  return Ownership == OLX_OWNERSHIP_TRANSFER;
}

} // namespace offload

#endif
