//===- L0Batch.cpp - A recording as a regular command list ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Batch.h"
#include "L0Device.h"
#include "L0Queue.h"

namespace offload {

L0Batch::L0Batch(L0Device &Device, Source Commands)
    : Device(Device), Commands(std::move(Commands)) {}

L0Batch::~L0Batch() = default;

Expected<std::unique_ptr<BatchTy>> L0Batch::create(L0Device &Device,
                                                   const Source &Commands) {
  const L0Context &Context = Device.getContext();
  if (!Context.Options.ReplayLists || !Context.hasApi(9) ||
      Context.Options.CommandMode == L0Options::EventChain ||
      !Context.Api.zeCommandListImmediateAppendCommandListsExp ||
      !Context.hasExtension(ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME))
    return nullptr;
  auto Batch = std::make_unique<L0Batch>(Device, Commands);
  if (Error Err = Batch->build(Batch->Copies[0])) {
    Failure Why = Failure::take(std::move(Err));
    if (Why.Code != OL_ERRC_UNSUPPORTED)
      return Why.toError();
    return nullptr;
  }
  return Batch;
}

L0Batch::Surroundings L0Batch::getSurroundings() const {
  const L0Context &Context = Device.getContext();
  return {Context.getIndirectAccess(), Context.Pins.countReleases()};
}

Error L0Batch::build(Copy &Into) {
  Into.List.reset();
  Into.BuiltFor = getSurroundings();
  return L0Queue::record(Device, Commands).moveInto(Into.List);
}

Expected<L0Batch::Copy &> L0Batch::takeIdle() {
  auto IsIdle = [&](bool Block) -> Expected<bool> {
    return Copies[0].LastRun ? Copies[0].LastRun->poll(Block) : true;
  };
  Expected<bool> Idle = IsIdle(/*Block=*/false);
  if (Idle && !*Idle) {
    std::swap(Copies[0], Copies[1]);
    Idle = IsIdle(/*Block=*/true);
  }
  if (!Idle)
    return Idle.takeError();
  Copy &Own = Copies[0];
  Own.LastRun.reset();
  if (!Own.List || Own.BuiltFor != getSurroundings())
    if (Error Err = build(Own))
      return Err;
  return Own;
}

Error L0Batch::replay(StreamTy &Stream) {
  std::unique_lock Lock(Mutex);
  if (Supported) {
    Expected<Copy &> Own = takeIdle();
    if (!Own)
      return Own.takeError();
    if (Error Err = static_cast<L0Queue &>(Stream)
                        .run(*Own->List)
                        .moveInto(Own->LastRun))
      return Err;
    if (Own->LastRun)
      return Error::success();
    Supported = false;
  }
  Lock.unlock();
  return Stream.play(Commands);
}

} // namespace offload
