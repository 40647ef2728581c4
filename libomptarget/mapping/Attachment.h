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
/// If a map clause attached it, each side keeps its value, as OpenMP says. If
/// the runtime inferred that it should be attached, the program may still count
/// on copies of it. So it is copied, and its value translated.
struct Attachment {
  bool isInferred() const { return Host; }

  char *Device = nullptr;
  /// Only if inferred: the host's value, and the mapping that it points into.
  char *Host = nullptr;
  Range Target = {};
  /// Whether a new value on the device has moved within the same array, even if
  /// it has left the mapping.
  bool KeepsOffset = false;
};

/// Host addresses of pointers, in ascending order.
using AttachmentList = llvm::ArrayRef<std::pair<char *, Attachment>>;

/// Fills \p Staging with what the device gets for \p Host. It needs room for
/// all of a pointer that begins in that range.
void stageForDevice(char *Staging, Range Host, AttachmentList Pointers);
/// The reverse, which changes \p Staging too.
llvm::Error writeBackStaged(char *Staging, Range Host, AttachmentList Pointers);

} // namespace omptarget

#endif
