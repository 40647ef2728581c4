//===- L0Batch.cpp - A recording as a regular command list ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Batch.h"

#include "L0Queue.h"

namespace offload {

namespace {

/// An in-order regular list, which holds commands without running them.
class RegularList final : public L0CommandList {
public:
  explicit RegularList(L0Context &Context) : L0CommandList(Context) {}

  /// Creates the driver's list, appends \p Commands and closes it.
  static Expected<std::unique_ptr<L0CommandList>>
  record(L0DeviceCore &Device, const BatchTy::Source &Commands) {
    L0Context &Context = Device.getContext();
    auto New = std::make_unique<RegularList>(Context);
    ze_command_list_desc_t Desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr,
                                Device.getProperties().ComputeOrdinal,
                                ZE_COMMAND_LIST_FLAG_IN_ORDER};
    ze_command_list_handle_t Raw = nullptr;
    ze_result_t Result = Context.Api.zeCommandListCreate(
        Context.get(), Device.get(), &Desc, &Raw);
    if (refusesFlag(Result))
      Result = ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    if (Error Err = Context.check("zeCommandListCreate", Result))
      return Err;
    New->List = {Raw, Context.Api.zeCommandListDestroy};
    if (Error Err = Commands(*New))
      return Err;
    if (Error Err = L0_CALL(Context, zeCommandListClose, Raw))
      return Err;
    return New;
  }
};

} // namespace

Expected<std::unique_ptr<BatchTy>> L0Batch::create(L0DeviceCore &Device,
                                                   const Source &Commands) {
  const L0Context &Context = Device.getContext();
  if (!Context.Options.ReplayLists || !Context.hasApi(9) ||
      Context.Options.CommandMode == L0Options::EventChain ||
      !Context.Api.zeCommandListImmediateAppendCommandListsExp ||
      !Context.hasExtension(ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME))
    return nullptr;
  auto Batch = std::make_unique<L0Batch>(Device, Commands);
  Copy First;
  if (Error Err = Batch->build(First)) {
    Failure Why = Failure::take(std::move(Err));
    if (Why.Code != OL_ERRC_UNSUPPORTED)
      return Why.toError();
    return nullptr;
  }
  ScopedLock Lock(Batch->Mutex);
  Batch->Copies[0] = std::move(First);
  Lock.unlock();
  return Batch;
}

L0Batch::ContextState L0Batch::getContextState() const {
  const L0Context &Context = Device.getContext();
  return {Context.getIndirectAccess(), Context.Pins.countReleases()};
}

Error L0Batch::build(Copy &Into) {
  Into.List.reset();
  Into.BuiltFor = getContextState();
  return RegularList::record(Device, Commands).moveInto(Into.List);
}

/// Returns a copy that is up to date and not running. If both copies are
/// running, this waits for the older run.
Expected<L0Batch::Copy &> L0Batch::takeIdle() {
  auto IsIdle = [&](bool Block) REQUIRES(Mutex) -> Expected<bool> {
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
  if (!Own.List || Own.BuiltFor != getContextState())
    if (Error Err = build(Own))
      return Err;
  return Own;
}

Error L0Batch::replay(StreamTy &Stream) {
  ScopedLock Lock(Mutex);
  if (Supported) {
    Expected<Copy &> Own = takeIdle();
    if (!Own)
      return Own.takeError();
    if (Error Err = static_cast<L0Queue &>(Stream)
                        .run(Own->List->get())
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
