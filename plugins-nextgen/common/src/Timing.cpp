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

std::shared_ptr<CommandTimes> CommandTimesRing::acquire() {
  constexpr size_t MaxLength = 4096;
  if (Given.size() == MaxLength && Given.front().use_count() > 1)
    Given.pop();
  // Taking a share also orders us after the owners that have let go.
  if (Given.empty() || std::shared_ptr(Given.front()).use_count() > 2) {
    Given.push(std::make_shared<CommandTimes>());
  } else {
    Given.push(Given.pop());
    std::destroy_at(Given.back().get());
    std::construct_at(Given.back().get());
  }
  // Another thread had it last.
  __builtin_prefetch(Given.front().get(), /*ForWriting=*/1);
  return Given.back();
}

} // namespace offload
