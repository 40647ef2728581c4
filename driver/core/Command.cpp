//===- Command.cpp - One entry of a command list --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Command.h"

#include "Arguments.h"

using namespace llvm;
using namespace zep;

/// Runs \p Op. A back end cannot write times as part of a stream, so this waits
/// for the stream and then copies the value.
static Error writeTime(const op::WriteTime &Op, Device &Dev,
                       backend::Stream &Stream) {
  if (Error Err = Stream.synchronize())
    return Err;
  auto Write = [&](auto Value) -> Error {
    if (!Value)
      return Value.takeError();
    if (Error Err = Stream.copy(Op.To, &*Value, sizeof(*Value)))
      return Err;
    return Stream.synchronize();
  };
  return Op.Subject ? Write(Op.Subject->times()) : Write(Dev.timestamp());
}

Error Command::run(Device &Dev, backend::Stream &Stream) const {
  if (const auto *Launch = as<op::Launch>())
    return Stream.launch(Launch->with(Bytes));
  if (const auto *Copy = as<op::Copy>())
    return Stream.copy(Copy->To, Copy->From, Copy->Size);
  if (const auto *Copy = as<op::CopyRect>())
    return Stream.copyRect(Copy->Rect);
  if (const auto *Fill = as<op::Fill>())
    return Stream.fill(Fill->To, Bytes, Fill->Size);
  if (const auto *Hint = as<op::Hint>())
    return Stream.hint(Hint->What, Hint->Start, Hint->Size,
                       Hint->Subject->Hardware);
  if (const auto *Run = as<op::RunBatch>())
    return Run->Work->Prepared->submit(Stream);
  if (const auto *Write = as<op::WriteTime>())
    return writeTime(*Write, Dev, Stream);
  if (const auto *Reset = as<op::Reset>())
    Reset->Subject->clear();
  return Error::success();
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

SmallVector<Command::Access> Command::accesses() const {
  if (const auto *Copy = as<op::Copy>())
    return {{Copy->To, Copy->Size}, {Copy->From, Copy->Size}};
  if (const auto *Copy = as<op::CopyRect>()) {
    const backend::RectCopy &Rect = Copy->Rect;
    return {{Rect.To.Ptr, Rect.getExtent(Rect.To)},
            {Rect.From.Ptr, Rect.getExtent(Rect.From)}};
  }
  if (const auto *Fill = as<op::Fill>())
    return {{Fill->To, Fill->Size}};
  if (const auto *Hint = as<op::Hint>())
    return {{Hint->Start, Hint->Size}};
  if (const auto *Write = as<op::WriteTime>())
    return {{Write->To, Write->Subject ? sizeof(ze_kernel_timestamp_result_t)
                                       : sizeof(uint64_t)}};
  SmallVector<Access> Pointers;
  if (const auto *Launch = as<op::Launch>())
    for (auto [Argument, Offset] :
         zip(Launch->Source->Info.Arguments, Launch->Source->Layout.Offsets))
      if (Argument.Kind == compiler::ArgumentKind::Pointer)
        std::memcpy(&Pointers.emplace_back().Start, &Bytes[Offset],
                    sizeof(void *));
  return Pointers;
}

StoredCommand::StoredCommand(const Command &Original)
    : Command(Original), FirstLaterAllocation(Allocation::nextId()),
      OwnBytes(Bytes), OwnWaits(Waits), OwnResources(Resources) {
  Bytes = OwnBytes;
  Waits = OwnWaits;
  Resources = OwnResources;
  auto Keep = [&](Object *Used) {
    if (Used)
      Objects.emplace_back(Used);
  };
  for (ze_event_handle_t Wait : Waits)
    Keep(&unwrap(Wait));
  Keep(Signal);
  Keep(List);
  for (const Ref<Object> &Used : Resources)
    Keep(Used.get());
  if (const auto *Reset = as<op::Reset>())
    Keep(Reset->Subject);
  if (const auto *Write = as<op::WriteTime>())
    Keep(Write->Subject);
  if (const auto *Launch = as<op::Launch>())
    Keep(Launch->Source);
  if (const auto *Run = as<op::RunBatch>())
    Keep(Run->Work);
}

StoredCommand::StoredCommand(const StoredCommand &Other)
    : StoredCommand(static_cast<const Command &>(Other)) {}
