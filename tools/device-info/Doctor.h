//===- Doctor.h - Faults, and a kernel on each device -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DOCTOR_H
#define OFFLOAD_DOCTOR_H

#include "Report.h"

namespace offload {

/// Prints the reasons with their remedies, and runs a kernel on each device.
/// Returns whether there is no fault. If a device hangs, ends the process.
bool runDoctor(const Report &All, bool AsJSON);

} // namespace offload

#endif
