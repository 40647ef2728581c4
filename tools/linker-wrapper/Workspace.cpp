//===- Workspace.cpp - Temporary files and child processes ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Workspace.h"
#include "CommandLine.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace offload::wrapper {

Workspace::~Workspace() {
  // A file that stays behind does the link no harm.
  for (const std::string &Path : Files)
    // NOLINTNEXTLINE(bugprone-unused-return-value)
    (void)sys::fs::remove(Path);
}

void Workspace::adopt(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths)
    sys::RemoveFileOnSignal(Files.emplace_back(Path));
}

Expected<std::string> Workspace::write(StringRef Like, StringRef Extension,
                                       StringRef Bytes) {
  int File = -1;
  SmallString<128> Path;
  if (std::error_code Code = sys::fs::createTemporaryFile(
          sys::path::stem(Like).take_front(64), Extension, File, Path))
    return createFileError("a temporary file", Code);
  adopt(std::string(Path));
  raw_fd_ostream Stream(File, /*shouldClose=*/true);
  Stream << Bytes;
  Stream.close();
  if (std::error_code Code = Stream.error()) {
    Stream.clear_error();
    return createFileError(Path, Code);
  }
  return Files.back();
}

Expected<std::unique_ptr<MemoryBuffer>> readFile(const Twine &Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFile(Path, false, /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  return std::move(*File);
}

std::string getRealPath(const Twine &Path) {
  SmallString<128> Real;
  return sys::fs::real_path(Path, Real) ? "" : std::string(Real);
}

Expected<bool> run(ArrayRef<std::string> Command,
                   ArrayRef<std::optional<StringRef>> Redirects) {
  Expected<Words> Short = cc::fitCommand(Command);
  if (!Short)
    return Short.takeError();
  std::string Failure;
  int Status = sys::ExecuteAndWait(Command[0], to_vector_of<StringRef>(*Short),
                                   std::nullopt, Redirects, 0, 0, &Failure);
  if (Status < 0)
    return createStringError(Command[0] + ": " + Failure);
  return Status == 0;
}

} // namespace offload::wrapper
