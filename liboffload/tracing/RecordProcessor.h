//===- RecordProcessor.h - From records to the outputs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_RECORDPROCESSOR_H
#define OFFLOAD_TRACING_RECORDPROCESSOR_H

#include "Fifo.h"
#include "Summary.h"
#include "TraceFile.h"

namespace offload::tracing {

/// Passes records to the trace file and the summary, with their labels and
/// enclosing ranges. It holds each command back until its times are known. Not
/// thread-safe.
class RecordProcessor {
public:
  /// \p Out or \p Sums is null if that output is not wanted.
  RecordProcessor(std::unique_ptr<TraceFile> Out,
                  std::unique_ptr<Summary> Sums);

  Summary *getSummary() const { return Sums.get(); }

  /// Processes the records of \p Taken, and empties it.
  void consume(Batch &Taken);
  /// Passes on the commands that have finished. It asks the drivers only about
  /// commands that were submitted before the time \p Before.
  void collectTimes(uint64_t Before);
  /// Passes on all remaining commands as unfinished, and forgets the queues.
  void abandonCommands();
  void flush();
  /// Ends the file. Returns the summary's text, if there is one.
  std::string finish(bool WithLeaks);

private:
  struct Pending {
    FinishedCommand What;
    LabelRef Name, Source;
  };
  struct QueueState {
    TraceFile::Track Row;
    Fifo<Pending> Commands;
  };
  struct DeviceState {
    unsigned Number = 0, Queues = 0;
  };

  LabelRef getLabel(StringRef Text);
  const Range &getRange(uint32_t Thread) const;
  void add(Record &Next, StringRef Name, StringRef Source);
  void addCommand(const Record &At, CommandRecord &Given, StringRef Name,
                  StringRef Device);
  /// Passes the oldest command of \p Queue to the outputs.
  void pass(QueueState &Queue);

  const std::unique_ptr<TraceFile> Out;
  const std::unique_ptr<Summary> Sums;
  llvm::StringMap<LabelRef> Labels;
  /// The range of a thread that has none open.
  const Range Outside;
  /// Each thread's stack of open ranges. An empty stack is removed.
  llvm::DenseMap<uint32_t, SmallVector<Range, 2>> Ranges;
  /// The key is the device and the queue.
  llvm::DenseMap<std::pair<const void *, const void *>, QueueState> Queues;
  llvm::DenseMap<const void *, DeviceState> Devices;
};

} // namespace offload::tracing

#endif
