//===- Timing.cpp - When commands ran -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Timing.h"

namespace offload {

void CommandTimes::set(StampRange Given) {
  Stamps = std::move(Given);
  IsSet.store(true, std::memory_order_release);
}

void CommandTimes::set(Interval OnHost) {
  Known = OnHost;
  IsSet.store(true, std::memory_order_release);
}

Expected<std::optional<Interval>> CommandTimes::read() const {
  if (!IsSet.load(std::memory_order_acquire))
    return std::nullopt;
  if (Known)
    return Known;
  if (!Stamps.Last)
    return makeError(OL_ERRC_BACKEND_FAILURE, "the command did not run");
  Expected<std::optional<Interval>> Last = Stamps.Last->read();
  if (!Last || !*Last || Stamps.First == Stamps.Last)
    return Last;
  Expected<std::optional<Interval>> Whole = Stamps.First->read();
  if (Whole && *Whole)
    (*Whole)->End = (*Last)->End;
  return Whole;
}

} // namespace offload
