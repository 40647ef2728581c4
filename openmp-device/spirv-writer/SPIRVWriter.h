//===- SPIRVWriter.h - Writes lowered IR as SPIR-V --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_SPIRV_WRITER_SPIRVWRITER_H
#define OFFLOAD_OPENMP_DEVICE_SPIRV_WRITER_SPIRVWRITER_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace offload::link {

/// The bytes of a SPIR-V 1.4 module for \p M, which has been through the
/// pipeline omp-link. An error names what the device lacks, and where.
llvm::Expected<std::string> writeSPIRV(const llvm::Module &M);

} // namespace offload::link

#endif
