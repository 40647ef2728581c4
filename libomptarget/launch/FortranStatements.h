//===- FortranStatements.h - Runs a kernel's PRINT and STOP -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_FORTRANSTATEMENTS_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_FORTRANSTATEMENTS_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace omptarget {

/// If \p Record, from an ompabi::OutputRing, is a Fortran statement, runs it on
/// the program's Fortran runtime and returns true. A STOP does not return.
bool runFortranStatement(llvm::ArrayRef<uint64_t> Record);

} // namespace omptarget

#endif
