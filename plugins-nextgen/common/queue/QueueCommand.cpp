//===- QueueCommand.cpp - The commands that a queue takes -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "QueueCommand.h"

#include "GenericQueue.h"

namespace offload {

Error makeRecordingError() {
  return makeError(OL_ERRC_INVALID_QUEUE,
                   "the queue is recording, and takes only launches, fills, "
                   "replays and copies that its device can make");
}

Error QueueCommand::record(Recording &Into) {
  if (Program)
    Into.keep(Program->shared_from_this());
  if (Object)
    Into.keep(std::move(Object));
  if (Staging.get())
    Into.keep(makeResource(std::move(Staging)));
  Into.use(Info.To);
  Into.use(Info.From);
  Into.add(save());
  return Error::success();
}

namespace {

class LaunchCommand final : public QueueCommand {
public:
  LaunchCommand(GenericKernelTy &Kernel, const Launch &What)
      : QueueCommand({CommandInfo::Launch, Kernel.getName()}), Kernel(Kernel),
        What(What) {
    Program = &Kernel.getProgram();
    if (What.Extras)
      Object = What.Extras->Objects;
  }

  Error append(StreamTy &Stream, bool) override {
    return Stream.launch(Kernel, What);
  }
  StreamCommand save() override {
    std::optional<LaunchExtras> Extras;
    // The queue or the recording keeps the objects, and chooses when they go.
    if (What.Extras)
      Extras = {What.Extras->Offset, What.Extras->IsCooperative};
    return [&Kernel = Kernel, Shape = What, Bytes = What.pack(),
            Slots = What.Slots.vec(), Extras](StreamTy &Stream) {
      return Stream.launch(Kernel,
                           {Shape.Groups, Shape.GroupSize, Shape.LocalMemory,
                            Bytes, Slots, Extras ? &*Extras : nullptr});
    };
  }
  Error record(Recording &Into) override {
    Into.use(What);
    return QueueCommand::record(Into);
  }

private:
  GenericKernelTy &Kernel;
  const Launch &What;
};

class CopyCommand final : public QueueCommand {
public:
  CopyCommand(void *To, const void *From, size_t Size)
      : QueueCommand({CommandInfo::Copy, {}, To, From, Size}), Target(To) {}

  /// Has the stream copy to \p Buffer, and the host from there to the target.
  void passThrough(StagingBuffer Buffer) {
    Delivery = std::exchange(Target, Buffer.get());
    Staging = std::move(Buffer);
  }

  Error append(StreamTy &Stream, bool IsIdle) override {
    return IsIdle && !Delivery
               ? Stream.copyWhileIdle(Target, Info.From, Info.Size)
               : Stream.copy(Target, Info.From, Info.Size);
  }
  StreamCommand save() override {
    void *To = Target;
    const void *From = Info.From;
    size_t Size = Info.Size;
    if (NeedsIdleStream)
      return [=](StreamTy &On) { return On.copyWhileIdle(To, From, Size); };
    return [=](StreamTy &On) { return On.copy(To, From, Size); };
  }
  /// A replay has no steps on the host, and does not wait for an idle stream.
  Error record(Recording &Into) override {
    if (Delivery)
      Target = Delivery;
    NeedsIdleStream = false;
    return QueueCommand::record(Into);
  }

private:
  void *Target;
};

class FillCommand final : public QueueCommand {
public:
  FillCommand(void *To, StringRef Pattern, size_t Size)
      : QueueCommand({CommandInfo::Fill, {}, To, nullptr, Size}), To(To),
        Pattern(Pattern) {
    MayWriteHost = false;
  }

  Error append(StreamTy &Stream, bool) override {
    return Stream.fill(To, Pattern, Info.Size);
  }
  StreamCommand save() override {
    return [To = To, Bytes = Pattern.str(), Size = Info.Size](StreamTy &On) {
      return On.fill(To, Bytes, Size);
    };
  }

private:
  void *To;
  StringRef Pattern;
};

class ReplayCommand final : public QueueCommand {
public:
  explicit ReplayCommand(const std::shared_ptr<Recording> &Recorded)
      : QueueCommand({CommandInfo::Replay}), Recorded(Recorded) {
    Object = Recorded;
    MayBlock = true;
  }

  Error append(StreamTy &Stream, bool) override {
    return Recorded->replay(Stream);
  }
  StreamCommand save() override {
    return [Raw = Recorded.get()](StreamTy &On) { return Raw->replay(On); };
  }
  Error record(Recording &Into) override {
    Into.append(Recorded);
    return Error::success();
  }

private:
  const std::shared_ptr<Recording> &Recorded;
};

} // namespace

[[gnu::always_inline]] Error GenericQueueTy::launch(GenericKernelTy &Kernel,
                                                    const Launch &What) {
  assert(&Kernel.getProgram().getDevice() == &Device &&
         "the kernel belongs to another device");
  LaunchCommand Command(Kernel, What);
  return submit(Command);
}

/// Drivers copy pageable memory during the call, after a wait for all earlier
/// commands. A shared queue accepts that wait, because a deferred copy would
/// fall behind the commands that the application appends next.
bool GenericQueueTy::needsIdleStream(bool Pageable) const {
  return Pageable && Progress.getStream().getTraits().BlocksOnPageable &&
         !isShared();
}

Error GenericQueueTy::copy(void *To, const void *From, size_t Size,
                           HostUse Host, StagingBuffer Hold) {
  CopyCommand Command(To, From, Size);
  Command.Staging = std::move(Hold);
  Command.MayWriteHost = Host.Writes;
  Command.NeedsIdleStream = needsIdleStream(Host.Pageable);
  return submit(Command);
}

Error GenericQueueTy::readBack(void *To, const void *From, size_t Size,
                               StagingBuffer Staging) {
  CopyCommand Command(To, From, Size);
  Command.passThrough(std::move(Staging));
  return submit(Command);
}

Error GenericQueueTy::copyRect(const RectCopy &Rect, bool Pageable) {
  FunctionCommand Command(
      {CommandInfo::Copy, {}, Rect.To.Ptr, Rect.From.Ptr, Rect.getBytes()},
      [Rect](StreamTy &On) { return On.copyRect(Rect); });
  Command.NeedsIdleStream = needsIdleStream(Pageable);
  return submit(Command);
}

Error GenericQueueTy::fill(void *To, StringRef Pattern, size_t Size) {
  FillCommand Command(To, Pattern, Size);
  return submit(Command);
}

Error GenericQueueTy::enqueue(const CommandInfo &What, StreamCommand Run,
                              ResourceRef Hold) {
  FunctionCommand Command(What, std::move(Run));
  Command.Object = std::move(Hold);
  return submit(Command);
}

Error GenericQueueTy::replay(const std::shared_ptr<Recording> &Recorded) {
  if (&Recorded->getDevice() != &Device)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "the recording was made on another device");
  if (Error Err = Recorded->checkMemory())
    return Err;
  ReplayCommand Command(Recorded);
  return submit(Command);
}

} // namespace offload
