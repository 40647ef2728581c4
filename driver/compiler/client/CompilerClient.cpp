//===- CompilerClient.cpp - How the driver calls the compiler -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompilerClient.h"

#include "support/LibraryPath.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cstdio>
#include <pthread.h>
#include <thread>

using namespace llvm;
using offload::ScopedLock;

namespace zep::compiler {

static std::string readBuildId(const Twine &Path) {
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return "";
  auto File =
      expectedToOptional(object::ELF64LEFile::create((*Bytes)->getBuffer()));
  auto Segments =
      File ? expectedToOptional(File->program_headers()) : std::nullopt;
  if (!Segments)
    return "";
  std::string Id;
  for (const auto &Segment : *Segments) {
    if (Segment.p_type != ELF::PT_NOTE)
      continue;
    Error Err = Error::success();
    for (const auto &Note : File->notes(Segment, Err))
      if (Note.getType() == ELF::NT_GNU_BUILD_ID)
        Id = toHex(Note.getDesc(Segment.p_align));
    consumeError(std::move(Err));
  }
  return Id;
}

CompilerClient::CompilerClient(std::string Path)
    : Path(std::move(Path)), BuildId(readBuildId(this->Path)),
      MaxProcesses(std::max(std::thread::hardware_concurrency(), 1U)) {}

Expected<CompilerClient::ProcessList::iterator> CompilerClient::acquire() {
  ScopedLock Lock(Mutex);
  while (Busy.size() >= MaxProcesses)
    Released.wait(Mutex);
  Idle.remove_if([](const CompilerProcess &Old) { return !Old.isIdle(); });
  if (!Idle.empty()) {
    Busy.splice(Busy.begin(), Idle, Idle.begin());
    return Busy.begin();
  }

  auto Process = Busy.emplace(Busy.begin());
  // Another build of the compiler would misread our messages.
  Error Failure = readBuildId(Path) == BuildId
                      ? Process->start(Path)
                      : createStringError("it was replaced or removed while "
                                          "this program was running");
  Lock.unlock();
  std::string Cause;
  if (Failure)
    Cause = toString(std::move(Failure));
  else if (receiveMessage(Process->socket(), Cause))
    return Process;
  release(Process, /*IsAlive=*/false);
  return make_error<CompilerUnavailable>(
      "cannot start the compiler " + Path + ": " +
      (Cause.empty() ? "it ended at once" : StringRef(Cause).rtrim()));
}

void CompilerClient::release(ProcessList::iterator Process, bool IsAlive) {
  ScopedLock Lock(Mutex);
  assert(!Busy.empty() && Busy.size() <= MaxProcesses &&
         "the process was acquired");
  // The latest process is reused first, so that spare ones stay idle and end.
  if (IsAlive)
    Idle.splice(Idle.begin(), Busy, Process);
  else
    Busy.erase(Process);
  Released.notifyOne();
}

Expected<std::string> CompilerClient::exchange(StringRef Message) {
  // A thread that was cancelled while it waits would never release its process.
  int Cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Cancellation);
  scope_exit Restore([&] { pthread_setcancelstate(Cancellation, nullptr); });

  // An idle process may end just as the request goes out. It then prints
  // nothing, unlike one that crashes, and the request gets a second try.
  for (int Try = 0; Try < 2; ++Try) {
    Expected<ProcessList::iterator> Process = acquire();
    if (!Process)
      return Process.takeError();
    // If sending fails, receiving fails too, and collects what was printed.
    sendMessage((*Process)->socket(), Message);
    std::string Printed;
    std::optional<std::string> Reply =
        receiveMessage((*Process)->socket(), Printed);
    release(*Process, /*IsAlive=*/Reply.has_value());
    if (Reply) {
      std::fputs(Printed.c_str(), stderr);
      return std::move(*Reply);
    }
    if (!Printed.empty())
      return createStringError("error: the compiler has failed: " +
                               StringRef(Printed).rtrim());
  }
  return createStringError(
      "error: the compiler was killed, perhaps for lack of memory");
}

template <typename ResultT, typename... OperandTs>
Expected<ResultT> CompilerClient::call(Request Kind, std::string &Log,
                                       const OperandTs &...Operands) {
  RequestHeader Header{Kind};
  sched_getaffinity(0, sizeof(Header.Cores), &Header.Cores);
  ArchiveWriter Write;
  Write(Header, Operands...);
  Expected<std::string> Reply = exchange(Write.Bytes);
  if (!Reply) {
    Error Failure = Reply.takeError();
    Log += toStringWithoutConsuming(Failure) + '\n';
    return Failure;
  }

  ArchiveReader Read(*Reply);
  std::string Messages;
  ResultT Result;
  bool Succeeded = Read(Messages, Result);
  Log += Messages;
  if (Succeeded)
    return Result;
  assert(!Messages.empty() && "a failed build gives its cause");
  return createStringError(Twine(StringRef(Messages).rtrim()));
}

Expected<Program> CompilerClient::translate(ArrayRef<uint8_t> SPIRV,
                                            StringRef Options,
                                            std::string &Log) {
  return call<Program>(Request::Translate, Log, toStringRef(SPIRV), Options);
}

Expected<Program> CompilerClient::merge(const std::vector<Program> &Parts,
                                        std::string &Log) {
  return call<Program>(Request::Merge, Log, Parts);
}

Expected<Program>
CompilerClient::resolve(const std::vector<const Program *> &Programs,
                        uint64_t Importer, std::string &Log) {
  return call<Program>(Request::Resolve, Log, Programs, Importer);
}

Expected<std::string> CompilerClient::compileForCPU(const Program &Source,
                                                    StringRef Processor,
                                                    StringRef Features,
                                                    std::string &Log) {
  return call<std::string>(Request::CompileForCPU, Log, Source, Processor,
                           Features);
}

Expected<std::string> CompilerClient::compileToPTX(const Program &Source,
                                                   int Capability,
                                                   std::string &Log) {
  return call<std::string>(Request::CompileToPTX, Log, Source, Capability);
}

void CompilerClient::forgetParent() {
  // If another thread held the mutex, the lists may be half changed. They are
  // then abandoned, and their sockets stay open until the child ends or execs.
  if (Mutex.tryLock()) {
    Idle.clear();
    Busy.clear();
    Mutex.unlock();
  }
  std::construct_at(&Mutex);
  ScopedLock Lock(Mutex);
  std::construct_at(&Idle);
  std::construct_at(&Busy);
  // The old object may count waiters that did not survive the fork.
  std::construct_at(&Released);
}

CompilerClient &getCompiler() {
  static CompilerClient *const Client = [] {
    StringRef Prefix = sys::path::parent_path(
        sys::path::parent_path(offload::LibraryPath.data()));
    static auto *New = new CompilerClient(
        (Prefix + "/libexec/level-zero/ze-portable-compiler").str());
    // The parent must not lock the mutex before the fork: liboffload's handler
    // runs later, and waits for running builds, which need the mutex.
    pthread_atfork(nullptr, nullptr, [] { New->forgetParent(); });
    return New;
  }();
  return *Client;
}

StringRef getBuildIds() {
  static const std::string *const Ids = [] {
    std::string Driver = readBuildId(offload::LibraryPath.data());
    StringRef Compiler = getCompiler().buildId();
    return new std::string(
        Driver.empty() || Compiler.empty() ? "" : Driver + Compiler.str());
  }();
  return *Ids;
}

} // namespace zep::compiler
