//===- TraceFile.h - The trace file -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_TRACEFILE_H
#define OFFLOAD_TRACING_TRACEFILE_H

#include "WriterThread.h"

#include "llvm/ADT/SmallString.h"

namespace offload::tracing {

/// Writes a trace in Chrome's trace event format. A regular file is complete
/// JSON after each flush, so it survives a crash. Not thread-safe.
class TraceFile {
public:
  /// The row in which a viewer shows one queue's commands.
  struct Track {
    uint32_t Id = 0;
    uint64_t LastEnd = 0;
  };

  /// Opens \p Path. If that file is not empty, as when a parent process uses
  /// it, opens one beside it that has this process's ID in its name.
  static Expected<std::unique_ptr<TraceFile>>
  open(const std::shared_ptr<WriterThread> &Files, StringRef Path);
  TraceFile(const TraceFile &) = delete;

  void nameProcess(const Label &Name);
  Track addTrack(const Label &Name);
  void addCall(const Record &At, const CallRecord &Call, const Label &Problem,
               const Label &Source);
  void addCommand(Track &On, const FinishedCommand &Done, const Label &Name,
                  const Label &Source);
  void beginRange(uint32_t Thread, const Range &Begun);
  void endRange(const Record &At);
  void addCopy(const Record &At, const DataRecord &Copy, const Label &Name);

  /// Writes the buffered events. A failure prints a warning, and leaves the
  /// file as it was after the last successful flush.
  void flush(bool IsLast = false);

private:
  TraceFile(std::shared_ptr<WriterThread> Files, std::string Path);
  Error claim(bool &IsOurs);
  /// Returns errno, or 0.
  int write(StringRef Bytes);

  /// Starts an event, and leaves its braces open.
  void begin(char Phase, uint32_t Thread, uint64_t Time);
  void end();
  void put(StringRef Text);
  void putNumber(StringRef Before, uint64_t Number);
  void putTime(StringRef Before, uint64_t Nanoseconds);
  void putFlow(StringRef Before, uint64_t Flow);
  void putText(StringRef Before, const Label &Text);

  const std::shared_ptr<WriterThread> Files;
  const std::string Path, Process;
  /// A descriptor of the WriterThread, which closes it.
  int File = -1;
  /// Flow numbers differ between the processes of a machine, so that their
  /// files can be merged.
  const uint64_t FirstFlow;
  bool IsRegular = false, HasFailed = false;
  /// The offset of the JSON's closing text, which the next flush overwrites.
  uint64_t Written = 0;
  llvm::SmallString<0> Unwritten;
  uint32_t Tracks = 0;
};

} // namespace offload::tracing

#endif
