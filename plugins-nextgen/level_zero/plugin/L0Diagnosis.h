//===- L0Diagnosis.h - Why a GPU is missing ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loader says only that it found nothing. These look at the machine for the
// cause. They run only when someone asks for the reasons.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0DIAGNOSIS_H
#define OFFLOAD_L0DIAGNOSIS_H

#include "GenericPlugin.h"

namespace offload {

using ReasonList = std::vector<MissingDeviceReason>;

/// For a loader or driver at \p Path that dlopen refused with \p Words.
MissingDeviceReason explainLibrary(const Twine &Title, StringRef Path,
                                   StringRef Words, const Twine &IfAbsent);

/// Tries the driver libraries that a loader would. Returns whether one is
/// sound.
bool checkDriverLibraries(ReasonList &Reasons);

/// Whether one of the drivers that a loader would try by default starts.
bool canStartUsualDriver();

/// For a sound driver that offers no device.
void checkAffinityMask(ReasonList &Reasons);

/// Looks in the /sys and /dev below \p Root for Intel GPUs that this user
/// cannot reach. \p NoneFound says that no driver offers a GPU.
void checkIntelGPUs(const std::string &Root, bool NoneFound,
                    ReasonList &Reasons);

} // namespace offload

#endif
