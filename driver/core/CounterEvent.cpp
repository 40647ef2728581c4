//===- CounterEvent.cpp - Events that need no reset -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each signal of a counter-based event goes to an ordinary event of its own,
// and a wait means the one that is the latest when it is submitted. So engines
// never see a counter-based event.
//
//===----------------------------------------------------------------------===//

#include "CommandList.h"
#include "Entry.h"

using namespace llvm;
using namespace zep;

Ref<Event> Event::latest() {
  std::lock_guard Lock(Mutex);
  return Latest;
}

Ref<Event> Event::takeSpare() {
  std::unique_lock Lock(Mutex);
  Ref<Event> Old = std::move(Spare);
  Lock.unlock();
  if (Old && Old->UseCount() == 1 && !errorToBool(Old->hostReset()))
    return Old;
  return new Event(Owner, Timed);
}

void Event::moveTo(Ref<Event> Signalled) {
  std::lock_guard Lock(Mutex);
  Spare = std::exchange(Latest, std::move(Signalled));
}

Error Command::checkCounterEvents() const {
  if (Signal && Signal->CounterBased && !InOrder)
    return violation("E3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "only an in-order list can signal a counter-based event");
  if (const auto *Reset = as<op::Reset>();
      Reset && Reset->Subject->CounterBased)
    return violation("E3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "a counter-based event cannot be reset");
  return Error::success();
}

Error Submitter::submitWithCounters(Command Next) {
  if (Error Err = Next.checkCounterEvents())
    return Err;
  SmallVector<Ref<Event>> Bound;
  auto Bind = [&](Event &Subject) {
    return Subject.CounterBased ? Bound.emplace_back(Subject.latest()).get()
                                : &Subject;
  };
  SmallVector<ze_event_handle_t> Waits;
  for (ze_event_handle_t Wait : Next.Waits)
    Waits.push_back(Bind(unwrap(Wait))->handle());
  Next.Waits = Waits;
  if (auto *Write = std::get_if<op::WriteTime>(&Next.Op);
      Write && Write->Subject)
    Write->Subject = Bind(*Write->Subject);
  if (!Next.Signal || !Next.Signal->CounterBased)
    return Runner->submit(Next);

  Ref<Event> Fresh = Next.Signal->takeSpare();
  Event *Counter = std::exchange(Next.Signal, Fresh.get());
  if (Error Err = Runner->submit(Next))
    return Err;
  Counter->moveTo(std::move(Fresh));
  return Error::success();
}
