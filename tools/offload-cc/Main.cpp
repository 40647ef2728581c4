//===- Main.cpp - offload-cc and offload-c++ ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandLine.h"
#include "DeviceText.h"
#include "Translation.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

using namespace llvm;

static constexpr StringLiteral Help =
    R"(Usage: offload-cc [options] file...
       offload-c++ [options] file...

Runs clang-22 so that OpenMP target regions offload to Level Zero. Use these as
CC and CXX. A command without OpenMP flags or device code goes to clang as it is.

  -fopenmp, -fiopenmp, -qopenmp
      Compile for the host and for SPIR-V.
  -fopenmp-targets=spirv64-intel, spir64 or spir64_gen
      The same.
  -fopenmp-targets=x86_64-pc-linux-gnu
      Offload to the host plugin instead.
  --offload-arch=<GPU>,...   or   -Xopenmp-target-backend "-device <GPU>"
      When linking, also build native code with ocloc: pvc, dg2, ...
  -Xoffload-linker --save-spirv=<prefix>
      When linking, write the SPIR-V to <prefix>.0.spv.
  -###
      Show the commands that would run.
  --version
      Show clang's version, and then this program's.

Sanitizers, profiling and hardening apply to host code only. For all other
options, see clang-22 --help.
)";

int main(int Count, char **Words) {
  StringRef Name = sys::path::filename(Words[0]);
  ExitOnError Check((Name + ": error: ").str());
  SmallVector<const char *> Given(Words + 1, Words + Count);
  if (Given.size() == 1 &&
      is_contained<StringRef>({"--help", "-h"}, Given[0])) {
    outs() << Help;
    return 0;
  }
  std::string Clang = Name.contains("++") ? OFFLOAD_CLANG "++" : OFFLOAD_CLANG;
  // Build systems take the first version that they see, which must be clang's.
  if (Given.size() == 1 && Given[0] == StringRef("--version")) {
    int Status = sys::ExecuteAndWait(Clang, {Clang, Given[0]});
    outs() << Name << " " OFFLOAD_VERSION "\n";
    return Status != 0;
  }

  BumpPtrAllocator Storage;
  Check(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
            .expandResponseFiles(Given));
  static char Anchor;
  std::string Self = sys::fs::getMainExecutable(Words[0], &Anchor);
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Self));
  if (Prefix.contains(','))
    Check(createStringError("clang would split '" + Prefix +
                            "' at its comma; move it to a path without one"));
  if (Prefix.contains(':'))
    Check(createStringError("a program's run path would end at the colon in '" +
                            Prefix + "'; move it to a path without one"));
  auto [Arguments, Preprocessed] = Check(offload::cc::translate(Given, Prefix));
  Arguments.insert(Arguments.begin(), Clang);
  if (Preprocessed)
    return Check(offload::cc::preprocess(Arguments, *Preprocessed));

  Arguments = Check(offload::cc::fitCommand(Arguments));
  SmallVector<char *> Command;
  for (std::string &Argument : Arguments)
    Command.push_back(Argument.data());
  Command.push_back(nullptr);
  execv(Command[0], Command.data());
  Check(createFileError(Clang, errnoAsErrorCode()));
}
