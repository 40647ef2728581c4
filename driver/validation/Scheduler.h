//===- Scheduler.h - Lazy execution -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In strict mode nothing runs until a wait or a query needs it, and then only
// what that needs. Commands of a list that nothing orders run in reverse. The
// other schedules of ZE_PORTABLE_SCHEDULE depart from that. Thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_SCHEDULER_H
#define ZEP_VALIDATION_SCHEDULER_H

#include "Engine.h"

namespace zep::strict {

std::shared_ptr<Engine> makeLazyEngine(const HardwareQueue &Where,
                                       std::unique_ptr<backend::Stream> Stream);

/// The settings that repeat this run's order, for a report; or empty.
std::string describeSchedule();

// The host's side of an event.
Error signal(Event &Subject);
Error reset(Event &Subject);
Expected<bool> wait(Event &Subject, Deadline Limit);

} // namespace zep::strict

#endif
