//===- Timeline.cpp - The trace file --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "tracing/Timeline.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"

#include <charconv>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace offload::tracing {

/// Every event has a comma after it, so the last one is a part of the ending.
static constexpr StringRef Opening = "{\"traceEvents\":[\n",
                           Ending = "{\"ph\":\"M\",\"name\":\"trace_format\","
                                    "\"pid\":0,\"args\":{\"version\":1}}\n"
                                    "],\"displayTimeUnit\":\"ns\"}\n";
/// Above every thread number of Linux.
static constexpr uint32_t FirstTrack = 5'000'000;

static Error makeWriteError(StringRef Path) {
  std::string Cause = llvm::sys::StrError();
  return makeError(OL_ERRC_HOST_IO,
                   "cannot write the trace to '" + Path + "': " + Cause);
}

Timeline::Timeline(std::string Path, int File)
    : Path(std::move(Path)),
      Process("\",\"pid\":" + std::to_string(getpid()) + ",\"tid\":"),
      File(File) {}

Timeline::~Timeline() { close(File); }

Error Timeline::claim(bool &IsOurs) {
  // Where a file system has no locks, only a race can make two share the file.
  flock(File, LOCK_EX);
  struct stat Status{};
  fstat(File, &Status);
  IsRegular = S_ISREG(Status.st_mode);
  IsOurs = Status.st_size == 0;
  Error Err = IsOurs ? write(Opening) : Error::success();
  flock(File, LOCK_UN);
  Written = Opening.size();
  return Err;
}

Expected<std::unique_ptr<Timeline>> Timeline::open(StringRef Wanted) {
  llvm::SmallString<128> Path = Wanted;
  for (bool IsOurs = false;;) {
    int File = ::open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (File < 0)
      return makeWriteError(Path);
    std::unique_ptr<Timeline> New(new Timeline(Path.c_str(), File));
    if (Error Err = New->claim(IsOurs))
      return Err;
    if (IsOurs)
      return New;
    llvm::sys::path::replace_extension(
        Path,
        std::to_string(getpid()) + llvm::sys::path::extension(Path).str());
  }
}

/// To a regular file, in place of its ending.
Error Timeline::write(StringRef Bytes) {
  for (uint64_t At = Written; !Bytes.empty();) {
    ssize_t Done = llvm::sys::RetryAfterSignal(-1, [&] {
      return IsRegular ? pwrite(File, Bytes.data(), Bytes.size(), At)
                       : ::write(File, Bytes.data(), Bytes.size());
    });
    if (Done < 0)
      return makeWriteError(Path);
    At += Done;
    Bytes = Bytes.drop_front(Done);
  }
  return Error::success();
}

void Timeline::flush(bool IsLast) {
  size_t Size = Unwritten.size();
  if (!HasFailed && (Size || IsLast)) {
    if (IsRegular || IsLast)
      put(Ending);
    Error Err = write(Unwritten);
    HasFailed = bool(Err);
    warnOnError(std::move(Err));
    if (!HasFailed)
      Written += Size;
    else if (IsRegular && !ftruncate(File, Written + Ending.size()))
      consumeError(write(Ending));
  }
  Unwritten.clear();
}

void Timeline::putNumber(StringRef Before, uint64_t Number) {
  char Digits[20];
  put(Before);
  Unwritten.append(Digits, std::to_chars(Digits, std::end(Digits), Number).ptr);
}

/// The format counts microseconds.
void Timeline::putTime(StringRef Before, uint64_t Nanoseconds) {
  putNumber(Before, Nanoseconds / 1000);
  putNumber("", 1000 + Nanoseconds % 1000);
  Unwritten.end()[-4] = '.';
}

void Timeline::begin(StringRef Phase, uint32_t Thread, uint64_t Time) {
  put("{\"ph\":\"");
  put(Phase);
  putNumber(Process, Thread);
  putTime(",\"ts\":", Time);
}

void Timeline::end() {
  put("},\n");
  if (Unwritten.size() > (256 << 10))
    flush();
}

void Timeline::nameProcess(const Label &Name) {
  begin("M", getpid(), 0);
  putText(",\"name\":\"process_name\",\"args\":{\"name\":", Name);
  put("}");
  end();
}

Timeline::Track Timeline::addTrack(const Label &Name) {
  Track New{FirstTrack + Tracks++};
  begin("M", New.Id, 0);
  putText(",\"name\":\"thread_name\",\"args\":{\"name\":", Name);
  put("}");
  end();
  return New;
}

void Timeline::addCall(const Record &At, const CallRecord &Call,
                       const Label &Problem, const Label &Source) {
  begin("X", At.Thread, At.Time);
  putTime(",\"dur\":", Call.End - At.Time);
  put(",\"cat\":\"call\",\"name\":\"");
  put(Call.Function);
  put("\"");
  StringRef Next = ",\"args\":{";
  if (Call.Failed) {
    put(std::exchange(Next, ","));
    putText("\"error\":", Problem);
  } else if (Call.Kind == CallRecord::Allocate) {
    put(std::exchange(Next, ","));
    putNumber("\"bytes\":", Call.Bytes);
  }
  if (!Source.Text.empty()) {
    put(std::exchange(Next, ","));
    putText("\"source\":", Source);
  }
  put(Next == "," ? "}" : "");
  end();
}

static StringRef getCategory(Work Kind) {
  static constexpr StringRef Names[] = {"copy", "copy",   "copy",   "copy",
                                        "fill", "kernel", "replay", "host",
                                        "wait", "other"};
  return Names[unsigned(Kind)];
}

void Timeline::addCommand(Track &On, const Command &Done, const Label &Name,
                          const Label &Source) {
  // Two clocks agree only roughly, and viewers drop a slice that overlaps
  // another, or an arrow that points back.
  uint64_t Start = std::max(Done.Start, Done.Submitted);
  uint64_t End = Start + (Done.End - Done.Start);
  Start = std::max(Start, On.LastEnd);
  On.LastEnd = End = std::max(End, Start + 1);

  static constexpr StringRef States[] = {"timed", "untimed", "unfinished",
                                         "failed"};
  begin("X", On.Id, Start);
  putTime(",\"dur\":", End - Start);
  put(",\"cat\":\"");
  put(getCategory(Done.Given.Kind));
  putText("\",\"name\":", Name);
  put(",\"args\":{\"state\":\"");
  put(States[Done.State]);
  put("\"");
  if (Done.Given.Bytes)
    putNumber(",\"bytes\":", Done.Given.Bytes);
  if (!Source.Text.empty())
    putText(",\"source\":", Source);
  put("}");
  end();
  if (!Done.Given.IsInCall)
    return;

  // Distinct among the files of a node, so that they can be merged.
  uint64_t Flow = (uint64_t(Done.Thread) << 31) + ++Flows;
  begin("s", Done.Thread, Done.Submitted);
  putNumber(",\"cat\":\"flow\",\"name\":\"submit\",\"id\":", Flow);
  end();
  begin("f", On.Id, Start);
  putNumber(",\"bp\":\"e\",\"cat\":\"flow\",\"name\":\"submit\",\"id\":", Flow);
  end();
}

void Timeline::beginRange(uint32_t Thread, const Range &Begun) {
  begin("B", Thread, Begun.Start);
  putText(",\"cat\":\"range\",\"name\":", *Begun.Name);
  if (!Begun.Source->Text.empty()) {
    putText(",\"args\":{\"source\":", *Begun.Source);
    put("}");
  }
  end();
}

void Timeline::endRange(const Record &At) {
  begin("E", At.Thread, At.Time);
  end();
}

void Timeline::addCopy(const Record &At, const DataRecord &Copy,
                       const Label &Name) {
  begin("i", At.Thread, At.Time);
  putText(",\"s\":\"t\",\"cat\":\"variable\",\"name\":", Name);
  put(Copy.Event == OLX_DATA_COPIED_IN ? ",\"args\":{\"direction\":\"in\""
                                       : ",\"args\":{\"direction\":\"out\"");
  putNumber(",\"bytes\":", Copy.Bytes);
  put("}");
  end();
}

} // namespace offload::tracing
