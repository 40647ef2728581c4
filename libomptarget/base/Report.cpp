//===- Report.cpp - Errors, warnings and LIBOMPTARGET_INFO ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include "offload/OffloadExtensions.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdio>
#include <cstdlib>

using namespace llvm;

namespace omptarget {

Error makeError(const Twine &Text) { return createStringError(Text); }

std::string formatAddress(const void *Address) {
  return "0x" + utohexstr(uintptr_t(Address), /*LowerCase=*/true);
}

/// One write, so that the lines of threads do not mix.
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
  olxFinishTrace();
  // Not fflush(nullptr), which waits for a thread that is reading.
  fcloseall();
  std::_Exit(EXIT_FAILURE);
}

} // namespace omptarget
