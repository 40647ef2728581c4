//===- Entry.cpp - What every entry point does ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

#include "llvm/ADT/StringExtras.h"

#include <exception>

namespace offload {

StringRef CallSite::getParameter(unsigned Index) const {
  return *std::next(llvm::split(Parameters, ", ").begin(), Index);
}

Error makeNullError(ol_errc_t Code, const Twine &Name) {
  return makeError(Code, Name + " is null");
}

Error makeStaleError(ol_errc_t Code, const Twine &Name, const void *Handle,
                     StringRef Noun) {
  return makeError(Code, Name + " (" + formatAddress(Handle) + ") is no live " +
                             Noun + ": it was destroyed, or never was one");
}

bool detail::admit(const CallSite &Site, bool NeedsRuntime,
                   ol_result_t &Result) {
  bool Goes = false;
  if (Error Err = Runtime::admit(Site.Function, NeedsRuntime).moveInto(Goes))
    Result = makeResult(Site.Function, std::move(Err));
  return Goes;
}

// Only the standard library throws, when memory or threads run out.
Error detail::describeException() {
  try {
    throw;
  } catch (const std::exception &Thrown) {
    return makeError(OL_ERRC_OUT_OF_RESOURCES, Thrown.what());
  } catch (...) {
    return makeError(OL_ERRC_UNKNOWN, "a callback threw an exception");
  }
}

} // namespace offload

using offload::enter;
using offload::Runtime;

extern "C" ol_result_t olInitWithCodeLoc(ol_code_location_t *Location) {
  // First, so that this call is in the trace.
  try {
    if (offload::Error Err = offload::tracing::start())
      return offload::makeResult("olInit", std::move(Err));
  } catch (...) {
    return offload::makeResult("olInit", offload::detail::describeException());
  }
  return enter<Runtime::retain, false>({"olInit", ""}, Location);
}

extern "C" ol_result_t olInit() { return olInitWithCodeLoc(nullptr); }

extern "C" ol_result_t olShutDownWithCodeLoc(ol_code_location_t *Location) {
  return enter<Runtime::release, false>({"olShutDown", ""}, Location);
}

extern "C" ol_result_t olShutDown() { return olShutDownWithCodeLoc(nullptr); }
