//===- Main.cpp - The program that clang runs as its linker wrapper -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceLink.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace offload::wrapper;

static constexpr StringLiteral Help =
    R"(Usage: clang-linker-wrapper [options] --linker-path=<linker> [its arguments]

clang runs this program for each link with level-zero.cfg, and it takes the
options of clang's own program of this name. It links the device code of those
files that the host's linker takes, and then runs that linker.
)";

/// Returns whether the link has succeeded.
static Expected<bool> linkAll(ArrayRef<const char *> Arguments,
                              StringRef Self) {
  LinkCommand Command(Arguments);
  if (Command.Host[0].empty())
    return createStringError("--linker-path is missing; see --help");
  Workspace Temporaries;
  std::optional<Words> Host = Command.Host;
  // In a relocatable link the host's linker joins the sections of device code.
  if (!Command.NeedsNoImage) {
    std::optional<DeviceInputs> Inputs;
    if (Error Err = findDeviceInputs(Command, Temporaries).moveInto(Inputs))
      return Err;
    if (!Inputs)
      return false;
    if (Error Err =
            linkDeviceCode(Command, *Inputs, Temporaries, Self).moveInto(Host))
      return Err;
    if (!Host)
      return false;
  }
  // CMake reads the implicit libraries from this line.
  if (Command.IsVerbose) {
    for (auto [Index, Word] : enumerate(*Host))
      sys::printArg(errs() << ' ', Word, /*Quote=*/Index == 0);
    errs() << '\n';
  }
  return run(*Host);
}

static Expected<bool> dispatch(SmallVector<const char *> Arguments,
                               StringRef Self) {
  BumpPtrAllocator Storage;
  if (Error Err = cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Arguments))
    return Err;
  StringRef First = Arguments.empty() ? "" : Arguments[0];
  if (First == "--help" || First == "--version") {
    outs() << (First == "--help" ? StringRef(Help)
                                 : "clang-linker-wrapper " OFFLOAD_VERSION
                                   "\n");
    return true;
  }
  if (!First.consume_front(ListObjectsOption))
    return linkAll(Arguments, Self);
  if (Error Err = listObjects(First, Arguments))
    return Err;
  return true;
}

int main(int Count, char **Arguments) {
  static char Anchor;
  Expected<bool> Works =
      dispatch({Arguments + 1, Arguments + Count},
               sys::fs::getMainExecutable(Arguments[0], &Anchor));
  if (Works)
    return !*Works;
  WithColor::error(errs(), "clang-linker-wrapper")
      << toString(Works.takeError()) << '\n';
  return 1;
}
