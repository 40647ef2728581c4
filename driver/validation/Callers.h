//===- Callers.h - Which threads may call, and when -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_CALLERS_H
#define ZEP_VALIDATION_CALLERS_H

#include "ApiFunctions.h"
#include "Arguments.h"

namespace zep::strict {

/// Checks that the calling thread may call the driver, and claims the objects
/// that \p Function may not share with another thread. leaveCall must follow,
/// even if this fails.
Error admitCall(const ApiFunction &Function,
                llvm::ArrayRef<Required> Arguments);
/// Gives up the claims of the calling thread.
void leaveCall();

/// A thread may not call the driver while one of these is set for it.
inline thread_local bool InHostFunction = false, AfterFinalizer = false;

/// Stands for the group size among the indices of a kernel's arguments.
constexpr uint32_t GroupSizeSlot = UINT32_MAX;

/// Notes that the calling thread sets argument \p Slot of \p Subject.
void noteKernelSetting(const Kernel &Subject, uint32_t Slot);
/// Warns if another thread has replaced a setting that the calling thread made
/// for this launch. Using a setting that an earlier launch left is no mistake.
void checkKernelSettings(const Kernel &Subject);

} // namespace zep::strict

#endif
