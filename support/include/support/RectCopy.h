//===- RectCopy.h - A copy between two pitched boxes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_RECTCOPY_H
#define OFFLOAD_SUPPORT_RECTCOPY_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <cstddef>
#include <utility>

namespace offload {

/// Describes a copy of a box of bytes. The box has Slices slices, each of Rows
/// rows, each of RowBytes adjacent bytes.
struct RectCopy {
  /// Where the box lies in the source or in the destination.
  struct End {
    char *getRow(size_t Row, size_t Slice) const {
      return Ptr + Slice * SlicePitch + Row * RowPitch;
    }

    char *Ptr; ///< The first byte of the box.
    /// The bytes from the start of one row, or slice, to the start of the next.
    size_t RowPitch, SlicePitch;
  };

  size_t getBytes() const { return RowBytes * Rows * Slices; }
  bool isEmpty() const { return !RowBytes || !Rows || !Slices; }

  /// Returns row \p Index of \p Side, counting through all slices.
  char *getRow(const End &Side, size_t Index) const {
    return Side.getRow(Index % Rows, Index / Rows);
  }

  /// Returns the distance from the first byte of \p Side to just past its last
  /// byte, or SIZE_MAX if that overflows. The box must not be empty.
  size_t getExtent(const End &Side) const;

  /// Whether the source and the destination have a byte in common. Boxes whose
  /// rows only interleave, as the halos of one array do, do not overlap. The
  /// box must not be empty, and neither side may overlap itself.
  bool overlaps() const;

  /// Cuts the box in two, between slices or else between rows. It must have
  /// more than one row in all.
  std::pair<RectCopy, RectCopy> split() const;

  /// Calls \p Copy for each row in order, and stops at the first error.
  llvm::Error
  forEachRow(llvm::function_ref<llvm::Error(char *To, char *From)> Copy) const;

  End To, From;
  size_t RowBytes, Rows, Slices;
};

} // namespace offload

#endif
