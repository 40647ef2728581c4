//===- L0Diagnosis.h - Why a GPU is missing ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loader says only that it found nothing. These functions search the machine
// for the cause. They run only when someone asks for the reasons.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0DIAGNOSIS_H
#define OFFLOAD_L0DIAGNOSIS_H

#include "GenericPlugin.h"

namespace offload {

using ReasonList = std::vector<MissingDeviceReason>;

/// Explains why dlopen refused the loader or driver at \p Path with the message
/// \p Words. \p IfAbsent is the remedy for a missing file.
MissingDeviceReason explainLibrary(const Twine &Title, StringRef Path,
                                   StringRef Words, const Twine &IfAbsent);

/// Opens the driver libraries that a loader would, and adds a reason for each
/// that is broken. Returns whether one of them is usable.
bool checkDriverLibraries(ReasonList &Reasons);

/// Whether one of the drivers that a loader would try by default starts.
bool canStartUsualDriver();

/// Adds a reason if ZE_AFFINITY_MASK is set. Call it when a usable driver
/// offers no device.
void checkAffinityMask(ReasonList &Reasons);

/// Looks in the /sys and /dev below \p Root for Intel GPUs that this user
/// cannot reach. \p NoneFound says that no driver offers a GPU.
void checkIntelGPUs(const std::string &Root, bool NoneFound,
                    ReasonList &Reasons);

} // namespace offload

#endif
