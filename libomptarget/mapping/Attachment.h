//===- Attachment.h - Pointers with a value for each side -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_ATTACHMENT_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_ATTACHMENT_H

#include "Range.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace omptarget {

/// A pointer in mapped storage that points to the device's copy of its target.
///
/// If a map clause attached the pointer, host and device each keep their own
/// value, as OpenMP says. If the runtime inferred the attachment, the program
/// may still rely on the pointer being copied. So copies include it, and
/// translate its value.
struct Attachment {
  bool isInferred() const { return Host; }

  /// The pointer's value on the device.
  char *Device = nullptr;
  /// For an inferred attachment, the host's value and the mapping that it
  /// points into. Otherwise null.
  char *Host = nullptr;
  Range Target = {};
  /// Whether a new value on the device has moved within the same array, even if
  /// it has left the mapping.
  bool KeepsOffset = false;
};

/// Attached pointers with their host addresses, in ascending order.
using AttachmentList = llvm::ArrayRef<std::pair<char *, Attachment>>;

/// Copies \p Host to \p Staging, with the device's values for \p Pointers.
/// \p Staging needs room for the whole of any pointer that begins in \p Host.
void stageForDevice(char *Staging, Range Host, AttachmentList Pointers);
/// Copies the device's bytes in \p Staging to \p Host, with the host's values
/// for \p Pointers. This also changes \p Staging.
llvm::Error writeBackStaged(char *Staging, Range Host, AttachmentList Pointers);

} // namespace omptarget

#endif
