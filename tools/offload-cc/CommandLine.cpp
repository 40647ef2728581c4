//===- CommandLine.cpp - Commands of any length ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandLine.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>

using namespace llvm;

Expected<std::vector<std::string>>
offload::cc::fitCommand(ArrayRef<std::string> Command) {
  assert(!Command.empty() && "a command starts with its program");
  if (sys::commandLineFitsWithinSystemLimits(Command[0],
                                             to_vector_of<StringRef>(Command)))
    return Command.vec();
  // After execv, nobody would be left to remove a file on a disk.
  int File = memfd_create("arguments", 0);
  if (File < 0)
    return createFileError("a response file", errnoAsErrorCode());
  raw_fd_ostream Stream(File, /*shouldClose=*/false);
  for (StringRef Argument : Command.drop_front()) {
    sys::printArg(Stream, Argument, /*Quote=*/true);
    Stream << '\n';
  }
  Stream.flush();
  if (std::error_code Code = Stream.error()) {
    Stream.clear_error();
    return createFileError("a response file", Code);
  }
  return std::vector{Command[0], "@/proc/self/fd/" + std::to_string(File)};
}
