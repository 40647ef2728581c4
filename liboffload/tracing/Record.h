//===- Record.h - What a traced thread records ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A record is processed later, on another thread. So the addresses in a record
// only tell objects apart, and are never followed. Each record may come with
// two texts, a name and a source, which are copied into its batch.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRACING_RECORD_H
#define OFFLOAD_TRACING_RECORD_H

#include "Calls.h"
#include "Timing.h"
#include "offload/OffloadExtensions.h"

#include <variant>
#include <vector>

namespace offload::tracing {

/// An API call that has returned. The name is the error's text, if the call
/// failed, and the source is the caller's code location.
struct CallRecord {
  const char *Function;
  uint64_t End;
  /// Plain if the call failed.
  FunctionRole Role = FunctionRole::Plain;
  bool Failed = false;
  /// Whether a memory pool or the module cache served the call.
  bool IsHit = false;
  CallFacts Facts;
  /// The number that links the call to the commands it enqueued, which viewers
  /// draw as arrows. It is 0 if the call enqueued none.
  uint64_t Flow = 0;
};

/// The summary relies on this order: transfers come first, then kernels.
enum class CommandKind : uint8_t {
  CopyIn,
  CopyOut,
  CopyBetweenDevices,
  CopyOnHost,
  Fill,
  Kernel,
  Replay,
  Host,
  Wait,
  Other
};

/// Returns the name of a command that has no name of its own.
inline StringRef describe(CommandKind Kind) {
  static constexpr StringRef Names[] = {
      "host to device", "device to host", "device to device", "host to host",
      "fill",           "kernel",         "replay",           "host function",
      "wait",           "command"};
  return Names[unsigned(Kind)];
}

/// A command that a queue has accepted. The name is the kernel's, if there is
/// one, and the source is the device's name.
struct CommandRecord {
  const void *Queue, *Device;
  /// Null if the device has no timer.
  std::shared_ptr<CommandTimes> Times;
  size_t Bytes;
  CommandKind Kind;
  /// The Flow of the call that enqueued it, or 0 on a thread of the runtime.
  uint64_t Flow;
};

/// olxPushRange and olxPopRange.
struct PushRecord {};
struct PopRecord {};
/// olxIgnoreLeak.
struct IgnoreRecord {
  const void *Object;
};
/// olxNoteData. The name is the variable's.
struct DataRecord {
  olx_data_event_t Event;
  const void *Device, *HostPtr;
  size_t Bytes;
  /// A hash of the host's bytes after a copy, and otherwise 0.
  uint64_t Fingerprint;
};

struct Record {
  using Facts = std::variant<CallRecord, CommandRecord, PushRecord, PopRecord,
                             IgnoreRecord, DataRecord>;

  uint64_t Time;
  uint32_t Thread;
  uint32_t NameSize, SourceSize;
  Facts What;
};

/// Records of one or more threads, with each thread's in order. Texts has the
/// name and then the source of each record, one after another.
struct Batch {
  std::vector<Record> Records;
  std::string Texts;
};

/// A command whose times are known, or never will be.
struct FinishedCommand {
  enum StateTy { Timed, Untimed, Unfinished, Failed };

  CommandRecord Enqueued;
  /// These times are on the host's clock.
  uint64_t Submitted, Start = 0, End = 0;
  StateTy State = Untimed;
};

/// A name from the program, demangled and made safe for each output.
struct Label {
  /// For the summary: control characters are escaped.
  std::string Text;
  /// For the trace file: a JSON string, with its quotes.
  std::string JSON;
};
using LabelRef = std::shared_ptr<const Label>;

/// A range of olxPushRange. The labels are never null. Outside of all ranges,
/// they are empty.
struct Range {
  LabelRef Name, Source;
  uint64_t Start = 0;
};

} // namespace offload::tracing

#endif
