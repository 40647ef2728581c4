//===- RecordProcessor.h - From records to the outputs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_RECORDPROCESSOR_H
#define OFFLOAD_TRACING_RECORDPROCESSOR_H

#include "Fifo.h"
#include "Summary.h"
#include "TraceFile.h"

namespace offload::tracing {

/// Gives records their labels and ranges, and holds commands until their times
/// are known. For one thread at a time.
class RecordProcessor {
public:
  /// Either may be null.
  RecordProcessor(std::unique_ptr<TraceFile> Out,
                  std::unique_ptr<Summary> Sums);

  Summary *getSummary() const { return Sums.get(); }

  /// Empties \p Taken.
  void consume(Batch &Taken);
  /// Passes on the commands that have finished. Asks the drivers about those
  /// that were submitted \p Before.
  void collectTimes(uint64_t Before);
  /// Passes on the others too, and forgets the queues.
  void abandonCommands();
  void flush();
  /// Ends the file. Returns the summary's text, if there is one.
  std::string finish(bool WithLeaks);

private:
  struct Pending {
    Command What;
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
  void pass(QueueState &Queue);

  const std::unique_ptr<TraceFile> Out;
  const std::unique_ptr<Summary> Sums;
  llvm::StringMap<LabelRef> Labels;
  const Range Outside;
  /// By thread, and never empty.
  llvm::DenseMap<uint32_t, SmallVector<Range, 2>> Ranges;
  llvm::DenseMap<std::pair<const void *, const void *>, QueueState> Queues;
  llvm::DenseMap<const void *, DeviceState> Devices;
};

} // namespace offload::tracing

#endif
