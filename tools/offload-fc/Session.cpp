//===- Session.cpp - Runs the programs of one command ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Session.h"
#include "CommandLine.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>

using namespace llvm;

namespace offload::fc {
namespace {

/// The signal that has asked this process to end, or 0.
volatile std::sig_atomic_t PendingSignal = 0;

void deferSignal(int Number) { PendingSignal = Number; }

} // namespace

char ProgramFailed::ID;

Error Outcome::report() const {
  errs() << Messages;
  return Status ? make_error<ProgramFailed>(Status) : Error::success();
}

Expected<std::unique_ptr<Session>> Session::create(bool Verbose) {
  SmallString<128> Folder;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory("offload-fc", Folder))
    return createFileError("a temporary folder", Code);
  return std::unique_ptr<Session>(new Session(Folder, Verbose));
}

Session::Session(StringRef Folder, bool Verbose)
    : Folder(Folder), Verbose(Verbose) {
  for (int Number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM})
    if (std::signal(Number, deferSignal) == SIG_IGN)
      std::signal(Number, SIG_IGN);
}

Session::~Session() {
  // A folder that stays behind does the compilation no harm.
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  (void)sys::fs::remove_directories(Folder);
  if (PendingSignal) {
    std::signal(PendingSignal, SIG_DFL);
    std::raise(PendingSignal);
  }
}

Expected<int> Session::execute(const Words &Command,
                               ArrayRef<std::optional<StringRef>> Redirects) {
  if (Verbose)
    printCommand(Command);
  Expected<Words> Short = cc::fitCommand(Command);
  if (!Short)
    return Short.takeError();
  std::string Failure;
  bool CannotStart = false;
  int Status = PendingSignal
                   ? 1
                   : sys::ExecuteAndWait(
                         Command[0], to_vector_of<StringRef>(*Short),
                         std::nullopt, Redirects, 0, 0, &Failure, &CannotStart);
  if (PendingSignal)
    return make_error<ProgramFailed>(1);
  // A program that crashes has printed what it could, if its messages are kept.
  if (CannotStart || (Status < 0 && Redirects.empty()))
    return createStringError(Command[0] + ": " + Failure);
  return Status;
}

Error Session::run(const Words &Command) {
  Outcome Result;
  if (Error Err = execute(Command, {}).moveInto(Result.Status))
    return Err;
  return Result.report();
}

Expected<Outcome> Session::capture(const Words &Command,
                                   std::optional<StringRef> Input) {
  std::string Log = getPath("messages");
  Outcome Result;
  // LLVM does not truncate the file of a redirection.
  if (Error Err = writeFile(Log, ""))
    return Err;
  if (Error Err =
          execute(Command, {Input, std::nullopt, Log}).moveInto(Result.Status))
    return Err;
  if (Error Err = readFile(Log).moveInto(Result.Messages))
    return Err;
  if (Result.Status < 0) {
    Result.Status = 1;
    Result.Messages += "offload-fc: error: " + Command[0] + " crashed\n";
  }
  return Result;
}

void printCommand(const Words &Command) {
  for (StringRef Word : Command) {
    errs() << ' ';
    sys::printArg(errs(), Word, /*Quote=*/true);
  }
  errs() << '\n';
}

Expected<std::string> readFile(StringRef Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return createFileError(Path, File.getError());
  return (*File)->getBuffer().str();
}

Error writeFile(StringRef Path, StringRef Bytes) {
  return writeToOutput(Path, [&](raw_ostream &Stream) {
    Stream << Bytes;
    return Error::success();
  });
}

} // namespace offload::fc
