//===- Library.h - An executable or shared library with images --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_LIBRARY_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_LIBRARY_H

#include "OffloadDevice.h"
#include "Range.h"

namespace omptarget {

/// A copy of what was registered, so that one thread may load it while another
/// closes the library. Only `Closed` changes.
struct Library {
  struct Symbol {
    std::string Name;
    char *Address;
    size_t Size;
    /// For a variable through which the device reaches another: its value.
    char *Referent = nullptr;
  };

  explicit Library(const BinaryDescriptor &Registered);

  /// Fails if the device lacks what a `requires` directive asks for.
  Error checkRequirements(const OffloadDevice &Target) const;
  bool suits(const OffloadDevice &Target) const;
  /// Whether it has no image for other kinds of device.
  bool isOnlyFor(const OffloadDevice &Target) const;
  /// Builds the first image that \p Target takes. Sets \p Taken to it.
  Expected<Owned<ol_program_handle_t, olDestroyProgram>>
  build(const OffloadDevice &Target, StringRef *Taken = nullptr) const;

  /// The variable that the library's host code means by \p Name, which has no
  /// offload entry. Null unless the library exports it.
  char *resolve(const char *Name) const;

  const BinaryDescriptor *Key;
  /// Its file, empty for the executable; and its segments.
  std::string Path;
  Range Extent = {};
  /// Its place in the dynamic linker's order of search.
  unsigned Rank = 0;
  std::vector<std::string> Images;
  std::vector<Symbol> Kernels, Variables;
  /// The device's variables of these names point to its own function or table.
  std::vector<Symbol> IndirectFunctions, VTables;
  uint64_t Requirements = 0;
  std::atomic<bool> Closed = false;
};

} // namespace omptarget

#endif
