//===- Report.cpp - Errors, warnings and LIBOMPTARGET_INFO ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include "FortranRuntime.h"
#include "offload/OffloadExtensions.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdio>
#include <cstdlib>

using namespace llvm;

namespace omptarget {

std::string formatAddress(const void *Address) {
  return "0x" + utohexstr(uintptr_t(Address), /*LowerCase=*/true);
}

/// Writes the line in one call, so that the lines of two threads do not mix.
static void printLine(const Twine &Text) {
  std::string Line = ("omptarget " + Text + "\n").str();
  std::fwrite(Line.data(), 1, Line.size(), stderr);
}

void printError(const Twine &Text) { printLine("error: " + Text); }
void warn(const Twine &Text) { printLine("warning: " + Text); }
void inform(int Device, const Twine &Text) {
  printLine("device " + Twine(Device) + " info: " + Text);
}

void fatal(const Twine &Text) {
  std::fflush(stdout);
  printLine("fatal error: " + Text);
  // This comes last, because the runtime aborts if a PRINT has led here.
  if (const FortranRuntime *Fortran = FortranRuntime::Current)
    Fortran->flush(FortranRuntime::StandardOutput);
  endProcess(EXIT_FAILURE);
}

void endProcess(int Status) {
  olxFinishTrace();
  // fflush(nullptr) would wait for any thread that is blocked reading a file.
  fcloseall();
  std::_Exit(Status);
}

} // namespace omptarget
