//===- Library.h - An executable or shared library with images --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_LIBRARY_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_LIBRARY_H

#include "FortranRuntime.h"
#include "OffloadDevice.h"
#include "Range.h"

#include "llvm/ADT/STLExtras.h"

namespace omptarget {

/// A copy of what an executable or shared library has registered. Being a copy,
/// it can be loaded by one thread while another closes the library. Only
/// `Closed` changes after construction.
struct Library {
  struct Symbol {
    std::string Name;
    char *Address;
    size_t Size;
    /// For an OffloadEntry::VariableReference, the variable that it points to.
    char *Referent = nullptr;
  };

  explicit Library(const BinaryDescriptor &Registered);

  /// Whether \p Target can run all images of \p Registered, so that no other
  /// kind of device is needed.
  static bool isOnlyFor(const BinaryDescriptor &Registered,
                        const OffloadDevice &Target);

  /// Fails if the device lacks what a `requires` directive asks for.
  Error checkRequirements(const OffloadDevice &Target) const;
  /// Whether the device meets the requirements and can run one of the images.
  bool suits(const OffloadDevice &Target) const;
  /// Builds the first image that \p Target accepts, and sets \p Taken to it.
  Expected<offload::OwnedProgram> build(const OffloadDevice &Target,
                                        StringRef *Taken = nullptr) const;

  /// Returns the variable that the dynamic linker has bound \p Name to in this
  /// library, or null if the library does not export that name. This serves
  /// variables without an offload entry.
  char *resolve(const char *Name) const;

  /// Identifies the library. It dangles once the library is closed.
  const BinaryDescriptor *Key;
  /// The library's file. Empty for the executable.
  std::string Path;
  /// The addresses of the library's segments.
  Range Extent = {};
  /// The library's position in the dynamic linker's search order.
  unsigned Rank = 0;
  /// Empty unless the library exports device code; see LibraryABI.h.
  std::string Identity;
  std::vector<std::string> Images;
  std::vector<Symbol> Kernels, Variables;
  /// An image has a variable of each of these names, which points to the
  /// device's own function or virtual table.
  std::vector<Symbol> IndirectFunctions, VTables;
  /// Null unless the library has Fortran with device code.
  const FortranRuntime *Fortran = nullptr;
  uint64_t Requirements = 0;
  std::atomic<bool> Closed = false;
};

/// Removes the last element of \p List that \p Matches, and returns it. Without
/// one, returns an empty value. Libraries usually close in the reverse order of
/// their opening, so this rarely has to search.
template <typename ListTy, typename Fn>
typename ListTy::value_type takeLast(ListTy &List, Fn Matches) {
  auto Found = llvm::find_if(llvm::reverse(List), Matches);
  if (Found == List.rend())
    return {};
  typename ListTy::value_type Taken = std::move(*Found);
  List.erase(std::prev(Found.base()));
  return Taken;
}

} // namespace omptarget

#endif
