//===- CompilerUse.cpp - Keeps calls out of a destroyed LLVM --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompilerUse.h"

#include <atomic>
#include <cstdlib>
#include <thread>

using namespace zep;

static std::atomic<uint32_t> Users;
static std::atomic<bool> Exiting;

static void closeCompiler() {
  if (Exiting.exchange(true))
    return;
  // The wait has an end, since a forked child lacks its parent's other threads.
  for (int Tries = 0; Users && Tries < 1000; ++Tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

CompilerUse::CompilerUse() {
  ++Users;
  Allowed = !Exiting;
}

CompilerUse::~CompilerUse() { --Users; }

Error CompilerUse::build(llvm::function_ref<Error()> Work) {
  CompilerUse Use;
  if (!Use.isAllowed())
    return makeError(ZE_RESULT_ERROR_UNINITIALIZED,
                     "the process is exiting, and the compiler has shut down");
  Error Outcome = Work();
  // Handlers run newest first, so this precedes the end of all that Work made.
  std::atexit(closeCompiler);
  return Outcome;
}
