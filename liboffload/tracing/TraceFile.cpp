//===- TraceFile.cpp - The trace file -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TraceFile.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"

#include <charconv>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace offload::tracing {

/// Every event is followed by a comma, so the closing text needs an event of
/// its own.
static constexpr StringRef Opening = "{\"traceEvents\":[\n",
                           Ending = "{\"ph\":\"M\",\"name\":\"trace_format\","
                                    "\"pid\":0,\"args\":{\"version\":1}}\n"
                                    "],\"displayTimeUnit\":\"ns\"}\n";
/// A track's ID is above every thread ID that Linux gives out.
static constexpr uint32_t FirstTrack = 5'000'000;

static std::string describeWriteFailure(StringRef Path, int Failure) {
  return ("cannot write the trace to '" + Path +
          "': " + llvm::sys::StrError(Failure))
      .str();
}

// The put functions are inlined, since most texts have a constant length. Their
// speed limits the rate of traced calls.

[[gnu::always_inline]] inline void TraceFile::put(StringRef Text) {
  size_t Size = Unwritten.size();
  Unwritten.resize_for_overwrite(Size + Text.size());
  std::memcpy(Unwritten.data() + Size, Text.data(), Text.size());
}

[[gnu::always_inline]] inline void TraceFile::putNumber(StringRef Before,
                                                        uint64_t Number) {
  constexpr size_t MostDigits = 20;
  put(Before);
  Unwritten.resize_for_overwrite(Unwritten.size() + MostDigits);
  char *End = Unwritten.end();
  Unwritten.truncate(std::to_chars(End - MostDigits, End, Number).ptr -
                     Unwritten.data());
}

/// The format counts microseconds.
[[gnu::always_inline]] inline void TraceFile::putTime(StringRef Before,
                                                      uint64_t Nanoseconds) {
  putNumber(Before, Nanoseconds / 1000);
  const char Fraction[] = {'.', char('0' + Nanoseconds / 100 % 10),
                           char('0' + Nanoseconds / 10 % 10),
                           char('0' + Nanoseconds % 10)};
  put({Fraction, sizeof(Fraction)});
}

[[gnu::always_inline]] inline void TraceFile::putFlow(StringRef Before,
                                                      uint64_t Flow) {
  if (Flow)
    putNumber(Before, FirstFlow + Flow);
}

TraceFile::TraceFile(std::shared_ptr<WriterThread> Files, std::string Path)
    : Files(std::move(Files)), Path(std::move(Path)),
      Process("\",\"pid\":" + std::to_string(getpid()) + ",\"tid\":"),
      FirstFlow(uint64_t(getpid()) << 31) {}

/// Opens the file. If it is empty, starts the trace in it and sets \p IsOurs.
Error TraceFile::claim(bool &IsOurs) {
  struct stat Status{};
  int Failure = 0;
  Files->run([&] {
    File = ::open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (File < 0) {
      Failure = errno;
      return;
    }
    // The lock lets only one process find the file empty. Where the file system
    // has no locks, two that start at the same moment may share it.
    flock(File, LOCK_EX);
    fstat(File, &Status);
  });
  IsRegular = S_ISREG(Status.st_mode);
  IsOurs = Status.st_size == 0;
  if (IsOurs && !Failure)
    Failure = write(Opening);
  Files->run([&] { IsOurs ? flock(File, LOCK_UN) : close(File); });
  Written = Opening.size();
  return Failure
             ? makeError(OL_ERRC_HOST_IO, describeWriteFailure(Path, Failure))
             : Error::success();
}

Expected<std::unique_ptr<TraceFile>>
TraceFile::open(const std::shared_ptr<WriterThread> &Files, StringRef Wanted) {
  llvm::SmallString<128> Path = Wanted;
  for (bool IsOurs = false;;) {
    std::unique_ptr<TraceFile> New(new TraceFile(Files, Path.c_str()));
    if (Error Err = New->claim(IsOurs))
      return Err;
    if (IsOurs)
      return New;
    llvm::sys::path::replace_extension(
        Path,
        std::to_string(getpid()) + llvm::sys::path::extension(Path).str());
  }
}

/// In a regular file, \p Bytes replace the closing text.
int TraceFile::write(StringRef Bytes) {
  return Files->write(File, Bytes,
                      IsRegular ? std::optional(Written) : std::nullopt);
}

void TraceFile::flush(bool IsLast) {
  size_t Size = Unwritten.size();
  if (!HasFailed && (Size || IsLast)) {
    if (IsRegular || IsLast)
      put(Ending);
    if (int Failure = write(Unwritten)) {
      HasFailed = true;
      Files->print("liboffload: " + describeWriteFailure(Path, Failure) + "\n");
      bool IsCut = false;
      Files->run([&] {
        IsCut = IsRegular && !ftruncate(File, Written + Ending.size());
      });
      if (IsCut)
        write(Ending);
    } else {
      Written += Size;
    }
  }
  Unwritten.clear();
}

void TraceFile::putText(StringRef Before, const Label &Text) {
  put(Before);
  put(Text.JSON);
}

void TraceFile::begin(char Phase, uint32_t Thread, uint64_t Time) {
  put("{\"ph\":\"");
  Unwritten.push_back(Phase);
  putNumber(Process, Thread);
  putTime(",\"ts\":", Time);
}

void TraceFile::end() {
  put("},\n");
  if (Unwritten.size() > (256 << 10))
    flush();
}

void TraceFile::nameProcess(const Label &Name) {
  begin('M', getpid(), 0);
  putText(",\"name\":\"process_name\",\"args\":{\"name\":", Name);
  put("}");
  end();
}

TraceFile::Track TraceFile::addTrack(const Label &Name) {
  Track New{FirstTrack + Tracks++};
  begin('M', New.Id, 0);
  putText(",\"name\":\"thread_name\",\"args\":{\"name\":", Name);
  put("}");
  end();
  return New;
}

void TraceFile::addCall(const Record &At, const CallRecord &Call,
                        const Label &Problem, const Label &Source) {
  begin('X', At.Thread, At.Time);
  putTime(",\"dur\":", Call.End - At.Time);
  putFlow(",\"flow_out\":true,\"bind_id\":", Call.Flow);
  put(",\"cat\":\"call\",\"name\":\"");
  put(Call.Function);
  put("\"");
  StringRef Next = ",\"args\":{";
  if (Call.Failed) {
    put(std::exchange(Next, ","));
    putText("\"error\":", Problem);
  } else if (Call.Role == FunctionRole::Allocate) {
    put(std::exchange(Next, ","));
    putNumber("\"bytes\":", Call.Facts.Size);
  }
  if (!Source.Text.empty()) {
    put(std::exchange(Next, ","));
    putText("\"source\":", Source);
  }
  put(Next == "," ? "}" : "");
  end();
}

static StringRef getCategory(CommandKind Kind) {
  static constexpr StringRef Names[] = {"copy", "copy",   "copy",   "copy",
                                        "fill", "kernel", "replay", "host",
                                        "wait", "other"};
  return Names[unsigned(Kind)];
}

void TraceFile::addCommand(Track &On, const FinishedCommand &Done,
                           const Label &Name, const Label &Source) {
  // The device's and the host's clocks agree only roughly. The times are
  // adjusted, because viewers drop a slice that overlaps another, and an arrow
  // that points backwards.
  uint64_t Start = std::max(Done.Start, Done.Submitted);
  uint64_t End = Start + (Done.End - Done.Start);
  Start = std::max(Start, On.LastEnd);
  On.LastEnd = End = std::max(End, Start + 1);

  static constexpr StringRef States[] = {"timed", "untimed", "unfinished",
                                         "failed"};
  begin('X', On.Id, Start);
  putTime(",\"dur\":", End - Start);
  putFlow(",\"flow_in\":true,\"bind_id\":", Done.Enqueued.Flow);
  put(",\"cat\":\"");
  put(getCategory(Done.Enqueued.Kind));
  putText("\",\"name\":", Name);
  put(",\"args\":{\"state\":\"");
  put(States[Done.State]);
  put("\"");
  if (Done.Enqueued.Bytes)
    putNumber(",\"bytes\":", Done.Enqueued.Bytes);
  if (!Source.Text.empty())
    putText(",\"source\":", Source);
  put("}");
  end();
}

void TraceFile::beginRange(uint32_t Thread, const Range &Begun) {
  begin('B', Thread, Begun.Start);
  putText(",\"cat\":\"range\",\"name\":", *Begun.Name);
  if (!Begun.Source->Text.empty()) {
    putText(",\"args\":{\"source\":", *Begun.Source);
    put("}");
  }
  end();
}

void TraceFile::endRange(const Record &At) {
  begin('E', At.Thread, At.Time);
  end();
}

void TraceFile::addCopy(const Record &At, const DataRecord &Copy,
                        const Label &Name) {
  begin('i', At.Thread, At.Time);
  putText(",\"s\":\"t\",\"cat\":\"variable\",\"name\":", Name);
  put(Copy.Event == OLX_DATA_COPIED_IN ? ",\"args\":{\"direction\":\"in\""
                                       : ",\"args\":{\"direction\":\"out\"");
  putNumber(",\"bytes\":", Copy.Bytes);
  put("}");
  end();
}

} // namespace offload::tracing
