//===- FortranRuntime.h - The program's own Fortran runtime -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_FORTRANRUNTIME_H
#define OFFLOAD_LIBOMPTARGET_BASE_FORTRANRUNTIME_H

#include "FortranABI.h"

#include <atomic>
#include <type_traits>

namespace omptarget {

/// The functions of flang's runtime, which is a static library in the program.
/// offload-fc puts this table into each object that has device code.
struct FortranRuntime {
#define MEMBER(Name, Type) std::add_pointer_t<Type> Name;
  OMPABI_FORTRAN_HOST_FUNCTIONS(MEMBER)
#undef MEMBER

  static constexpr int StandardOutput = 6;

  void flush(int Unit) const {
    ioEndIoStatement(ioBeginFlush(Unit, nullptr, 0));
  }

  /// The table of the oldest registered library that has one, or null.
  static inline std::atomic<const FortranRuntime *> Current = nullptr;
};

} // namespace omptarget

#endif
