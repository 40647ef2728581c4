//===- TraceFile.cpp - --trace --------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace offload::run {

static bool isOutput(const sys::fs::file_status &File) {
  return any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&](int Output) {
    sys::fs::file_status Its;
    return !sys::fs::status(Output, Its) && sys::fs::equivalent(File, Its);
  });
}

/// Whether the file holds anything but a trace. A user who forgets the trace's
/// name gives the program's in its place, and must not lose the program.
static bool holdsOtherData(const Twine &Path) {
  auto Old = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                   /*RequiresNullTerminator=*/false);
  if (!Old)
    return sys::fs::is_regular_file(Path);
  StringRef Bytes = (*Old)->getBuffer();
  return !Bytes.empty() && !Bytes.starts_with("{\"traceEvents\"");
}

Error useTraceFile(StringRef Given, const Rank *Own) {
  // The program may change its folder.
  SmallString<128> Path = Given;
  if (std::error_code Code = sys::fs::make_absolute(Path))
    return createFileError(Given, Code);
  auto Refuse = [&](const Twine &Why) {
    return createStringError("cannot write the trace to '" + Path +
                             "': " + Why);
  };
  sys::fs::file_status Status;
  bool Exists = !sys::fs::status(Path, Status);
  // A pipe is not opened here: its reader would take our close for the end of
  // the trace.
  if (!Exists || !sys::fs::is_other(Status)) {
    if (Exists && isOutput(Status))
      return Refuse("the program's output goes to that file");
    if (Own && !sys::fs::is_directory(Status))
      sys::path::replace_extension(Path, "rank" + std::to_string(Own->InJob) +
                                             sys::path::extension(Given).str());
    if (holdsOtherData(Path))
      return Refuse("it exists, and is no trace; --trace takes the name of the "
                    "file to write");
    int File = open(Path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (File < 0)
      return Refuse(errnoAsErrorCode().message());
    close(File);
  }
  setting::TraceFile.set(Path);
  return Error::success();
}

} // namespace offload::run
