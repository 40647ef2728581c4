//===- EntryTable.h - clang's table of kernels and variables ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_ENTRYTABLE_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_ENTRYTABLE_H

#include "Mend.h"

#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"
#include "llvm/IR/Constants.h"

namespace offload::frontend {

/// The name of its metadata.
constexpr llvm::StringLiteral EntryTable = "omp_offload.info";

struct EntryRow {
  enum Column { Kind, Disk, Inode, Parent, Line, VariableName = 1, Flags };

  bool isKernel() const {
    return getNumber(Kind) ==
           llvm::OffloadEntriesInfoManager::OffloadEntryInfo::
               OffloadingEntryInfoTargetRegion;
  }
  uint64_t getNumber(Column Which) const {
    return llvm::mdconst::extract<llvm::ConstantInt>(Node->getOperand(Which))
        ->getZExtValue();
  }
  /// That of the variable, or of the function around the region.
  StringRef getName() const {
    return cast<llvm::MDString>(
               Node->getOperand(isKernel() ? Parent : VariableName))
        ->getString();
  }

  llvm::MDNode *Node;
};

} // namespace offload::frontend

#endif
