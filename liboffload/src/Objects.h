//===- Objects.h - What the API's handles stand for -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OBJECTS_H
#define OFFLOAD_OBJECTS_H

#include "DeviceQueues.h"
#include "GenericPlugin.h"
#include "HandleTable.h"
#include "Texture.h"

namespace offload {

/// Platforms and devices are permanent (see HandleTable), since the API does
/// not allow one to be destroyed while another thread uses it.
constexpr uint8_t LastPermanentKind = 0xA2;

// Declares what HandleTable and error messages need to know about a kind of
// handle. Tag is the handle's top byte, and Code the error for a stale handle.
#define OFFLOAD_OBJECT(Prefix, Name, Tag, Code)                                \
  using Handle = Prefix##_##Name##_handle_t;                                   \
  static constexpr const char *Noun = #Name;                                   \
  static constexpr uint8_t Kind = Tag;                                         \
  static constexpr bool Permanent = (Tag) <= LastPermanentKind;                \
  static constexpr ol_errc_t StaleCode = Code

struct PlatformObject {
  OFFLOAD_OBJECT(ol, platform, 0xA1, OL_ERRC_INVALID_PLATFORM);
  GenericPluginTy &Plugin;
};

struct DeviceObject {
  OFFLOAD_OBJECT(ol, device, 0xA2, OL_ERRC_INVALID_DEVICE);
  GenericDeviceTy &Device;
  ol_platform_handle_t Platform;
};

struct QueueObject {
  OFFLOAD_OBJECT(ol, queue, 0xA3, OL_ERRC_INVALID_QUEUE);
  std::shared_ptr<GenericQueueTy> Queue;
  ol_device_handle_t Device;

  ~QueueObject() {
    GenericDeviceTy &Owner = Queue->getDevice();
    Owner.getQueues().release(std::move(Queue));
  }
};

struct EventObject {
  OFFLOAD_OBJECT(ol, event, 0xA4, OL_ERRC_INVALID_EVENT);
  GenericEventTy Event;
  /// The queue that created the event. Null for a user event or an imported
  /// one.
  ol_queue_handle_t Queue = nullptr;
  TimedRange Times;
  /// Owns the handle that olxGetNativeEvent returns. It is made on first use.
  std::atomic<std::shared_ptr<SignalTy>> Native;
};

/// A kernel, or a global variable if Kernel is null.
struct SymbolObject {
  OFFLOAD_OBJECT(ol, symbol, 0xA5, OL_ERRC_INVALID_ARGUMENT);
  std::shared_ptr<GenericProgramTy> Program;
  GenericKernelTy *Kernel;
  GlobalTy Global;
};

struct ProgramObject {
  OFFLOAD_OBJECT(ol, program, 0xA6, OL_ERRC_INVALID_ARGUMENT);
  explicit ProgramObject(std::shared_ptr<GenericProgramTy> Program)
      : Program(std::move(Program)) {}
  ~ProgramObject() { warnOnError(unload()); }

  /// Makes the symbols' handles stale and lets go of the program.
  Error unload();

  BlockingMutex Mutex;
  /// Null once unloaded.
  std::shared_ptr<GenericProgramTy> Program GUARDED_BY(Mutex);
  /// The handles that olGetSymbol has returned, by kind and name.
  llvm::StringMap<ol_symbol_handle_t> Symbols[OL_SYMBOL_KIND_LAST]
      GUARDED_BY(Mutex);
};

struct RecordingObject {
  OFFLOAD_OBJECT(olx, recording, 0xA7, OL_ERRC_INVALID_ARGUMENT);
  std::shared_ptr<Recording> Recorded;
};

struct TextureObject {
  OFFLOAD_OBJECT(olx, image, 0xA8, OL_ERRC_INVALID_ARGUMENT);
  std::shared_ptr<TextureTy> Texture;
};

struct SamplerObject {
  OFFLOAD_OBJECT(olx, sampler, 0xA9, OL_ERRC_INVALID_ARGUMENT);
  std::shared_ptr<KernelObjectTy> Sampler;
};

#undef OFFLOAD_OBJECT

} // namespace offload

#endif
