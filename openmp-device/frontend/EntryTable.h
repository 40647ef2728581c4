//===- EntryTable.h - clang's table of kernels and variables ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_ENTRYTABLE_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_ENTRYTABLE_H

#include "Mend.h"

#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"
#include "llvm/IR/Constants.h"

namespace offload::frontend {

/// The named metadata in which clang lists a file's kernels and `declare
/// target` variables. The device's pass reads the table from the host's module.
constexpr llvm::StringLiteral EntryTable = "omp_offload.info";

/// One row of the table. A kernel's row has other columns than a variable's.
struct EntryRow {
  enum Column { Kind, Disk, Inode, Parent, Line, VariableName = 1, Flags };

  bool isKernel() const {
    return getNumber(Kind) ==
           llvm::OffloadEntriesInfoManager::OffloadEntryInfo::
               OffloadingEntryInfoTargetRegion;
  }
  uint64_t getNumber(Column Which) const {
    assert(unsigned(Which) < Node->getNumOperands() &&
           "the row has this column");
    return llvm::mdconst::extract<llvm::ConstantInt>(Node->getOperand(Which))
        ->getZExtValue();
  }
  /// The name of the variable, or of the function around the region.
  StringRef getName() const {
    return cast<llvm::MDString>(
               Node->getOperand(isKernel() ? Parent : VariableName))
        ->getString();
  }

  llvm::MDNode *Node;
};

} // namespace offload::frontend

#endif
