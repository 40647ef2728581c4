//===- Record.h - What a traced thread leaves behind ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A record points to nothing of the program's or the runtime's that it would
// have to read: addresses in it only tell objects apart.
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

/// Its name is the text of its error, if it failed.
struct CallRecord {
  const char *Function;
  uint64_t End;
  /// Plain if the call failed.
  FunctionRole Role = FunctionRole::Plain;
  bool Failed = false;
  /// Whether a memory pool or the module cache served the call.
  bool IsHit = false;
  CallFacts Facts;
  /// What its commands know it by, or 0 if it has none.
  uint64_t Flow = 0;
};

enum class Work : uint8_t {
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

/// What the work is called where it has no name of its own.
inline StringRef describe(Work Kind) {
  static constexpr StringRef Names[] = {
      "host to device", "device to host", "device to device", "host to host",
      "fill",           "kernel",         "replay",           "host function",
      "wait",           "command"};
  return Names[unsigned(Kind)];
}

/// Its source is the name of its device.
struct CommandRecord {
  const void *Queue, *Device;
  /// Null if the device has no timer.
  std::shared_ptr<CommandTimes> Times;
  size_t Bytes;
  Work Kind;
  /// That of its call, or 0 on a thread of the runtime.
  uint64_t Flow;
};

struct PushRecord {};
struct PopRecord {};
struct IgnoreRecord {
  const void *Object;
};
struct DataRecord {
  olx_data_event_t Event;
  const void *Device, *HostPtr;
  size_t Bytes;
  /// Of the host's bytes, after a copy.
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

/// Each thread's records are in order. Their texts follow each other.
struct Batch {
  std::vector<Record> Records;
  std::string Texts;
};

/// A command once its times are known, or never will be.
struct Command {
  enum StateTy { Timed, Untimed, Unfinished, Failed };

  CommandRecord Given;
  /// On the host's clock.
  uint64_t Submitted, Start = 0, End = 0;
  StateTy State = Untimed;
};

/// A text of the program's, made fit to show.
struct Label {
  /// Demangled, and without control characters.
  std::string Text;
  /// Demangled, and in quotes.
  std::string JSON;
};
using LabelRef = std::shared_ptr<const Label>;

/// What a thread is in. Never null, but empty outside of all ranges.
struct Range {
  LabelRef Name, Source;
  uint64_t Start = 0;
};

} // namespace offload::tracing

#endif
