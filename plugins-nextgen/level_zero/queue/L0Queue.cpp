//===- L0Queue.cpp - An immediate command list ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Queue.h"

#include "support/Thread.h"

#include "llvm/Support/SaveAndRestore.h"

namespace offload {

/// Once a chain has ChainPollLength events, its oldest are polled, and at
/// MaxChainLength they are waited for. This bounds the events of a queue that
/// nobody waits for.
static constexpr size_t ChainPollLength = 64, MaxChainLength = 4096;

L0Queue::L0Queue(L0QueueContext &Queues)
    : L0CommandList(Queues.Device.getContext()), Queues(Queues),
      Device(Queues.Device), Events(Queues.getEvents(/*ForInOrderList=*/false)),
      TimedEvents(Queues.Clock.getEvents()) {
  Sync = this;
  NeedsEvents = true;
  Traits.BlocksOnPageable = !Device.getProperties().copiesPageableMemory();
}

Expected<std::unique_ptr<L0Queue>> L0Queue::create(L0QueueContext &Queues,
                                                   bool ForCopies) {
  std::unique_ptr<L0Queue> Queue(new L0Queue(Queues));
  L0Context &Context = Queue->Context;
  const L0Options &Options = Context.Options;
  if (Error Err = Context.activate())
    return Err;
  L0DeviceCore &Device = Queues.Device;
  const L0DeviceInfo &Info = Device.getProperties();
  uint32_t Ordinal = ForCopies ? Info.CopyOrdinal : Info.ComputeOrdinal;

  // Try the best flags first. A driver, or an older validation layer above it,
  // may refuse flags that its API version promises.
  SmallVector<ze_command_queue_flags_t, 3> Choices;
  if (Context.hasApi(7) && Options.CommandMode != L0Options::EventChain) {
    if (Context.hasApi(14) && Options.CopyOffloadHint &&
        Ordinal == Info.ComputeOrdinal)
      Choices.push_back(ZE_COMMAND_QUEUE_FLAG_IN_ORDER |
                        ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT);
    Choices.push_back(ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
  }
  Choices.push_back(0);

  ze_command_queue_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                               .ordinal = Ordinal,
                               .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  ThreadStartScope ForDriverThreads;
  ze_command_list_handle_t Raw = nullptr;
  ze_result_t Result = ZE_RESULT_SUCCESS;
  for (ze_command_queue_flags_t Flags : Choices) {
    Desc.flags = Flags;
    Result = Context.Api.zeCommandListCreateImmediate(
        Context.get(), Device.get(), &Desc, &Raw);
    if (!refusesFlag(Result))
      break;
  }
  if (Error Err = Context.check("zeCommandListCreateImmediate", Result))
    return Err;
  Queue->List = {Raw, Context.Api.zeCommandListDestroy};
  Queue->InOrder = Desc.flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
  Queue->NeedsEvents = !Queue->InOrder;
  Queue->Events = L0EventRing(Queues.getSignals(Queue->InOrder));
  Queue->Traits.CanPoll =
      Queue->InOrder && Context.Api.zeCommandListHostSynchronize;
  Queue->Traits.Synchronous = Options.CommandMode == L0Options::Synchronous;
  return Queue;
}

Expected<std::unique_ptr<L0Queue>> L0Queue::adopt(L0QueueContext &Queues,
                                                  ze_command_list_handle_t List,
                                                  bool Own) {
  std::unique_ptr<L0Queue> Queue(new L0Queue(Queues));
  L0Context &Context = Queue->Context;
  if (Error Err = Context.activate())
    return Err;
  // Drivers before API 1.9 cannot tell whether a list is immediate.
  if (ze_bool_t IsImmediate = true;
      Context.hasApi(9) && Context.Api.zeCommandListIsImmediate &&
      L0_PROBE(Context, zeCommandListIsImmediate, List, &IsImmediate) ==
          ZE_RESULT_SUCCESS &&
      !IsImmediate)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "the command list is not an immediate one");
  if (Error Err = L0_CALL(Context, zeCommandListAppendBarrier, List, nullptr, 0,
                          nullptr))
    return Err;
  Queue->List = {
      List, Own ? Context.Api.zeCommandListDestroy
                : [](ze_command_list_handle_t) { return ZE_RESULT_SUCCESS; }};
  Queue->Shared = true;
  Queue->Traits.Borrowed = !Own;
  Queue->Traits.Synchronous =
      Context.Options.CommandMode == L0Options::Synchronous;
  return Queue;
}

// Only an idle list may be destroyed. The queue has reported any failure.
L0Queue::~L0Queue() {
  if (List && !Traits.Borrowed &&
      (InOrder || Shared || CopyGuard || !Chain.empty()))
    drain();
  if (Stamps)
    Stamps->close();
  detachSignals();
  // The list goes before the events that it refers to.
  List = {};
}

void L0Queue::detachSignals() {
  Events.detach();
  TimedEvents.detach();
  if (CopyGuard)
    std::exchange(CopyGuard, nullptr)->acknowledge();
}

Error L0Queue::trimChain() {
  // An event is free once the command that waits for it is complete.
  while (Chain.size() >= ChainPollLength) {
    Expected<bool> Passed =
        Chain.begin()[1]->poll(Chain.size() >= MaxChainLength);
    if (!Passed || !*Passed)
      return Passed.takeError();
    Chain.pop();
  }
  return Error::success();
}

Error L0Queue::separate() {
  if (InOrder || !Shared)
    return Error::success();
  return L0_CALL(Context, zeCommandListAppendBarrier, List, nullptr, 0,
                 nullptr);
}

Expected<void *> L0Queue::share() {
  Shared = true;
  if (Error Err = separate())
    return Err;
  return ze_command_list_handle_t(List);
}

Error L0Queue::appendWithEvents(AppendFn Append) {
  if (Error Err = trimChain())
    return Err;
  if (Error Err = separate())
    return Err;
  Expected<std::shared_ptr<L0Event>> Done =
      (IsTiming ? TimedEvents : Events).acquire();
  if (!Done)
    return Done.takeError();
  ze_event_handle_t Previous = Chain.empty() ? nullptr : Chain.back()->get();
  uint64_t Appended = IsTiming && Queues.Clock.wraps() ? getHostTime() : 0;
  if (Error Err = Append((*Done)->get(), Previous ? &Previous : nullptr))
    return Err;
  if (!InOrder)
    Chain.push(*Done);
  Full = Chain.size() >= MaxChainLength;
  if (IsTiming)
    Stamps->addPart(std::move(*Done), Appended);
  return separate();
}

// This uses a barrier, because the timestamps of a plain signal are undefined.
Error L0Queue::mark() {
  if (!IsTiming)
    return Error::success();
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return L0_CALL(Context, zeCommandListAppendBarrier, List, Done,
                   After != nullptr, After);
  });
}

std::shared_ptr<TimeSourceTy> L0Queue::getTimeSource() {
  if (!Stamps)
    Stamps = std::make_shared<L0StampReader>(Queues.Clock);
  return Stamps;
}

Error L0Queue::time(llvm::function_ref<Error(StreamTy &)> Command,
                    std::shared_ptr<CommandTimes> &Times) {
  assert(Stamps && "the times come from getTimeSource()");
  if (Error Err = Stamps->prepare())
    return Err;
  llvm::SaveAndRestore Timed(IsTiming, true), WithEvents(NeedsEvents, true);
  Error Err = Command(*this);
  if (!Err && !Stamps->hasParts())
    Err = mark();
  Stamps->finish(Err ? nullptr : std::move(Times));
  return Err;
}

Expected<ze_kernel_timestamp_result_t> L0Queue::stampNow(L0Event &Event) {
  if (Error Err = L0_CALL(Context, zeCommandListAppendBarrier, List,
                          Event.get(), 0, nullptr))
    return Err;
  // The caller is about to release this event, which the chain does not hold,
  // so wait for it here.
  if (Error Err = Event.poll(/*Block=*/true).takeError()) {
    drain();
    Event.acknowledge();
    return Err;
  }
  ze_kernel_timestamp_result_t Stamp{};
  if (Error Err =
          L0_CALL(Context, zeEventQueryKernelTimestamp, Event.get(), &Stamp))
    return Err;
  return Stamp;
}

Expected<std::shared_ptr<L0Event>>
L0Queue::run(ze_command_list_handle_t Recorded) {
  if (!InOrder)
    return nullptr;
  Expected<std::shared_ptr<L0Event>> Done = Events.acquire();
  if (!Done)
    return Done;
  if (Error Err = mark())
    return Err;
  ze_result_t Result = Context.Api.zeCommandListImmediateAppendCommandListsExp(
      List, 1, &Recorded, (*Done)->get(), 0, nullptr);
  if (Result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE ||
      Result == ZE_RESULT_ERROR_UNSUPPORTED_VERSION)
    return nullptr;
  if (Error Err =
          Context.check("zeCommandListImmediateAppendCommandListsExp", Result))
    return Err;
  // Without the event, the caller would reuse the list while it still runs.
  if (Error Err = mark()) {
    drain();
    return Err;
  }
  return Done;
}

// Unless a copy waits for an event that the host has not seen signalled,
// Intel's driver may make it during the call: it reads a pageable source before
// earlier commands have written it, and waits for those commands if the copy is
// small or goes to pageable memory. The list itself keeps the order, so one
// event that it signalled long ago serves for all copies, and costs the device
// nothing.
Expected<ze_event_handle_t> L0Queue::getCopyGuard() {
  if (!Traits.BlocksOnPageable || !Chain.empty())
    return nullptr;
  if (!CopyGuard) {
    Expected<std::shared_ptr<L0Event>> New =
        Queues.getEvents(InOrder).acquire();
    if (!New)
      return New.takeError();
    if (Error Err = L0_CALL(Context, zeCommandListAppendSignalEvent, List,
                            (*New)->get()))
      return Err;
    CopyGuard = std::move(*New);
  }
  return CopyGuard->get();
}

// The two hints take no events, so in an unordered list they may act early.
Error L0Queue::prefetch(const void *Ptr, size_t Size) {
  if (Error Err = mark())
    return Err;
  if (Error Err =
          L0_CALL(Context, zeCommandListAppendMemoryPrefetch, List, Ptr, Size))
    return Err;
  return orderHint();
}

Error L0Queue::advise(const void *Ptr, size_t Size, olx_advice_t Advice) {
  static_assert(int(OLX_ADVICE_BIAS_UNCACHED) ==
                ZE_MEMORY_ADVICE_BIAS_UNCACHED);
  if (Error Err = L0_CALL(Context, zeCommandListAppendMemAdvise, List,
                          Device.get(), Ptr, Size, ze_memory_advice_t(Advice)))
    return Err;
  return orderHint();
}

Error L0Queue::orderHint() {
  if (InOrder)
    return mark();
  return append([&](ze_event_handle_t Done, ze_event_handle_t *) {
    return L0_CALL(Context, zeCommandListAppendBarrier, List, Done, 0, nullptr);
  });
}

Expected<std::shared_ptr<SignalTy>> L0Queue::signal() {
  if (!Chain.empty() && !Shared)
    return Chain.back();
  Expected<std::shared_ptr<L0Event>> Event = Events.acquire();
  if (!Event)
    return Event.takeError();
  ze_event_handle_t Done = (*Event)->get();
  if (Error Err =
          InOrder ? L0_CALL(Context, zeCommandListAppendSignalEvent, List, Done)
                  : L0_CALL(Context, zeCommandListAppendBarrier, List, Done, 0,
                            nullptr))
    return Err;
  return std::move(*Event);
}

Error L0Queue::wait(SignalTy &Signal) {
  ze_event_handle_t Event = static_cast<L0Event &>(Signal).get();
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    if (!Done)
      return L0_CALL(Context, zeCommandListAppendWaitOnEvents, List, 1, &Event);
    ze_event_handle_t Both[] = {Event, After ? *After : nullptr};
    return L0_CALL(Context, zeCommandListAppendBarrier, List, Done,
                   After ? 2 : 1, Both);
  });
}

Expected<bool> L0Queue::poll(bool Block) {
  assert(Traits.CanPoll && "the list cannot be waited for");
  return Device.getWaiter().poll(List, Block);
}

} // namespace offload
