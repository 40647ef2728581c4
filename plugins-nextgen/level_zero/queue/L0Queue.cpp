//===- L0Queue.cpp - An immediate command list ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Queue.h"

#include "L0Device.h"
#include "L0Kernel.h"
#include "support/Thread.h"

#include "llvm/Support/SaveAndRestore.h"

namespace offload {

/// A chain is looked at when it has this many events, and waited for when it
/// has the most, so that a queue that nobody waits for stays bounded.
static constexpr size_t ChainPollLength = 64, MaxChainLength = 4096;

static bool refusesFlag(ze_result_t Result) {
  return llvm::is_contained({ZE_RESULT_ERROR_INVALID_ENUMERATION,
                             ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                             ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                             ZE_RESULT_ERROR_INVALID_ARGUMENT},
                            Result);
}

L0Queue::L0Queue(L0Device &Device)
    : Device(Device), Context(Device.getContext()),
      Events(Device.getEvents(/*ForInOrderList=*/false)),
      TimedEvents(Device.getClock().getEvents()) {
  Traits.BlocksOnPageable = !Device.getProperties().copiesPageableMemory();
}

Expected<std::unique_ptr<L0Queue>> L0Queue::create(L0Device &Device,
                                                   bool ForCopies) {
  std::unique_ptr<L0Queue> Queue(new L0Queue(Device));
  L0Context &Context = Queue->Context;
  const L0Options &Options = Context.Options;
  if (Error Err = Context.activate())
    return Err;
  const L0DeviceInfo &Info = Device.getProperties();
  uint32_t Ordinal = ForCopies ? Info.CopyOrdinal : Info.ComputeOrdinal;

  // Best first. A driver, or an older validation layer above it, may refuse
  // what its API version promises.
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
  Queue->Events = L0EventRing(Device.getEvents(Queue->InOrder));
  Queue->Traits.CanPoll =
      Queue->InOrder && Context.Api.zeCommandListHostSynchronize;
  Queue->Traits.Synchronous = Options.CommandMode == L0Options::Synchronous;
  return Queue;
}

Expected<std::unique_ptr<L0Queue>>
L0Queue::adopt(L0Device &Device, ze_command_list_handle_t List, bool Own) {
  std::unique_ptr<L0Queue> Queue(new L0Queue(Device));
  L0Context &Context = Queue->Context;
  if (Error Err = Context.activate())
    return Err;
  // Older drivers cannot tell.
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

Expected<std::unique_ptr<L0Queue>>
L0Queue::record(L0Device &Device, const BatchTy::Source &Commands) {
  std::unique_ptr<L0Queue> Queue(new L0Queue(Device));
  L0Context &Context = Queue->Context;
  ze_command_list_desc_t Desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr,
                              Device.getProperties().ComputeOrdinal,
                              ZE_COMMAND_LIST_FLAG_IN_ORDER};
  ze_command_list_handle_t Raw = nullptr;
  ze_result_t Result =
      Context.Api.zeCommandListCreate(Context.get(), Device.get(), &Desc, &Raw);
  if (refusesFlag(Result))
    Result = ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  if (Error Err = Context.check("zeCommandListCreate", Result))
    return Err;
  Queue->List = {Raw, Context.Api.zeCommandListDestroy};
  Queue->InOrder = Queue->Regular = true;
  if (Error Err = Commands(*Queue))
    return Err;
  if (Error Err = L0_CALL(Context, zeCommandListClose, Raw))
    return Err;
  return Queue;
}

// Only an idle list may be destroyed. A failure has been reported before.
L0Queue::~L0Queue() {
  if (List && !Regular && !Traits.Borrowed &&
      (InOrder || Shared || CopyGuard || !Chain.empty()))
    drain();
  if (Timeline)
    Timeline->close();
  detachSignals();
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

Error L0Queue::appendWithEvent(
    llvm::function_ref<Error(ze_event_handle_t, ze_event_handle_t *)> Append) {
  if (Error Err = trimChain())
    return Err;
  if (Error Err = separate())
    return Err;
  Expected<std::shared_ptr<L0Event>> Done =
      (IsTiming ? TimedEvents : Events).acquire();
  if (!Done)
    return Done.takeError();
  ze_event_handle_t Previous = Chain.empty() ? nullptr : Chain.back()->get();
  uint64_t Appended = IsTiming && Device.getClock().wraps() ? getHostTime() : 0;
  if (Error Err = Append((*Done)->get(), Previous ? &Previous : nullptr))
    return Err;
  if (!InOrder)
    Chain.push(*Done);
  if (IsTiming)
    Timeline->addPart(std::move(*Done), Appended);
  return separate();
}

// A plain signal has no defined times, but a barrier has.
Error L0Queue::mark() {
  if (!IsTiming)
    return Error::success();
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return L0_CALL(Context, zeCommandListAppendBarrier, List, Done,
                   After != nullptr, After);
  });
}

std::shared_ptr<TimeSourceTy> L0Queue::getTimeSource() {
  if (!Timeline)
    Timeline = std::make_shared<L0Timeline>(Device.getClock());
  return Timeline;
}

// The times came from getTimeSource(), so there is a timeline.
Error L0Queue::time(llvm::function_ref<Error(StreamTy &)> Command,
                    std::shared_ptr<CommandTimes> &Times) {
  if (Error Err = Timeline->prepare())
    return Err;
  llvm::SaveAndRestore Timed(IsTiming, true);
  Error Err = Command(*this);
  if (!Err && !Timeline->hasParts())
    Err = mark();
  Timeline->finish(Err ? nullptr : std::move(Times));
  return Err;
}

Expected<ze_kernel_timestamp_result_t> L0Queue::stampNow(L0Event &Event) {
  if (Error Err = L0_CALL(Context, zeCommandListAppendBarrier, List,
                          Event.get(), 0, nullptr))
    return Err;
  // The chain does not hold this event, and the caller is about to let it go.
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

Error L0Queue::launch(GenericKernelTy &Kernel, const Launch &What) {
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return static_cast<L0Kernel &>(Kernel).append({List, Done, After}, Lane,
                                                  What);
  });
}

Expected<std::shared_ptr<L0Event>> L0Queue::run(const L0Queue &Recorded) {
  if (!InOrder)
    return nullptr;
  Expected<std::shared_ptr<L0Event>> Done = Events.acquire();
  if (!Done)
    return Done;
  if (Error Err = mark())
    return Err;
  ze_command_list_handle_t Raw = Recorded.List;
  ze_result_t Result = Context.Api.zeCommandListImmediateAppendCommandListsExp(
      List, 1, &Raw, (*Done)->get(), 0, nullptr);
  if (Result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE ||
      Result == ZE_RESULT_ERROR_UNSUPPORTED_VERSION)
    return nullptr;
  if (Error Err =
          Context.check("zeCommandListImmediateAppendCommandListsExp", Result))
    return Err;
  // The caller keeps the list only if it gets the event.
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
Error L0Queue::getCopyGuard(ze_event_handle_t &Event) {
  if (Regular || !Traits.BlocksOnPageable || !Chain.empty())
    return Error::success();
  if (!CopyGuard) {
    Expected<std::shared_ptr<L0Event>> New =
        Device.getEvents(InOrder).acquire();
    if (!New)
      return New.takeError();
    if (Error Err = L0_CALL(Context, zeCommandListAppendSignalEvent, List,
                            (*New)->get()))
      return Err;
    CopyGuard = std::move(*New);
  }
  Event = CopyGuard->get();
  return Error::success();
}

Error L0Queue::copy(void *To, const void *From, size_t Size, bool IsIdle) {
  for (size_t Offset = 0, Piece = 0; Offset < Size; Offset += Piece) {
    char *Target = static_cast<char *>(To) + Offset;
    const char *Source = static_cast<const char *>(From) + Offset;
    Piece = Context.Pins.clip(Target, Context.Pins.clip(Source, Size - Offset));
    ze_event_handle_t Guard = nullptr;
    if (!IsIdle || Offset)
      if (Error Err = getCopyGuard(Guard))
        return Err;
    if (Error Err = append([&](ze_event_handle_t Done,
                               ze_event_handle_t *After) {
          if (Guard)
            After = &Guard;
          return L0_CALL(Context, zeCommandListAppendMemoryCopy, List, Target,
                         Source, Piece, Done, After != nullptr, After);
        }))
      return Err;
  }
  return Error::success();
}

Error L0Queue::copy(void *To, const void *From, size_t Size) {
  return copy(To, From, Size, /*IsIdle=*/false);
}

Error L0Queue::copyWhileIdle(void *To, const void *From, size_t Size) {
  return copy(To, From, Size, /*IsIdle=*/true);
}

Error L0Queue::copyRect(const RectCopy &Rect) {
  // Drivers count a region in 32 bits, and it must lie in one allocation.
  for (const RectCopy::End &End : {Rect.To, Rect.From}) {
    size_t Extent = End.SlicePitch * Rect.Slices;
    if (Extent > UINT32_MAX || End.SlicePitch % End.RowPitch ||
        Context.Pins.clip(End.Ptr, Extent) < Extent)
      return StreamTy::copyRect(Rect);
  }
  ze_copy_region_t Region{0,
                          0,
                          0,
                          uint32_t(Rect.RowBytes),
                          uint32_t(Rect.Rows),
                          uint32_t(Rect.Slices)};
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return L0_CALL(Context, zeCommandListAppendMemoryCopyRegion, List,
                   Rect.To.Ptr, &Region, Rect.To.RowPitch, Rect.To.SlicePitch,
                   Rect.From.Ptr, &Region, Rect.From.RowPitch,
                   Rect.From.SlicePitch, Done, After != nullptr, After);
  });
}

Error L0Queue::fill(void *To, StringRef Pattern, size_t Size) {
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return L0_CALL(Context, zeCommandListAppendMemoryFill, List, To,
                   Pattern.data(), Pattern.size(), Size, Done, After != nullptr,
                   After);
  });
}

// Neither hint takes events, so in an unordered list it may act early.
Error L0Queue::prefetch(const void *Ptr, size_t Size) {
  if (Error Err = mark())
    return Err;
  if (Error Err =
          L0_CALL(Context, zeCommandListAppendMemoryPrefetch, List, Ptr, Size))
    return Err;
  return settleHint();
}

Error L0Queue::advise(const void *Ptr, size_t Size, olx_advice_t Advice) {
  static_assert(int(OLX_ADVICE_BIAS_UNCACHED) ==
                ZE_MEMORY_ADVICE_BIAS_UNCACHED);
  if (Error Err = L0_CALL(Context, zeCommandListAppendMemAdvise, List,
                          Device.get(), Ptr, Size, ze_memory_advice_t(Advice)))
    return Err;
  return settleHint();
}

Error L0Queue::settleHint() {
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
  return Device.getWaiter().poll(List, Block);
}

} // namespace offload
