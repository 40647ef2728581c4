//===- Mends.h - Works around flang's faults --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_HLFIR_MENDS_H
#define OFFLOAD_OPENMP_DEVICE_HLFIR_MENDS_H

#include "HLFIR.h"

namespace offload::hlfir {

/// Runs the mends, but for those named in \p Skipped, on the HLFIR of either
/// side. An error refuses the source file, and says what to write instead.
llvm::Expected<std::string>
mend(StringRef Text, llvm::ArrayRef<std::string> Skipped, SourceFacts &Shared);

/// The variables that the source of the HLFIR \p Text puts on the device.
llvm::Expected<DeviceVariables> findDeviceVariables(StringRef Text);

/// Mends HLFIR that flang has rejected because a target region uses a constant
/// from outside. \p Text is from before flang's passes for OpenMP.
llvm::Expected<std::string> isolateRegions(StringRef Text);

constexpr llvm::StringLiteral StrideAdvice =
    "flang cannot map or update a section with a stride; name the section "
    "without it, or point to the section and name the pointer";

#define MEND(Function, Name) llvm::Error Function(Module &M);
#include "Mends.def"

} // namespace offload::hlfir

#endif
