//===- SourcePlaces.h - Where device code stands in its source --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The link step drops debug information, and most objects have none. So the
// front end leaves these marks for the link step's messages. A *place* is the
// text `<file>:<line>`.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_SOURCEPLACES_H
#define OFFLOAD_OPENMP_DEVICE_ABI_SOURCEPLACES_H

namespace ompabi {

/// The attribute that holds a function's place. An instruction that the link
/// step may refuse has `!annotation !{PlaceMark, <place>, <its function>}`,
/// because LLVM's optimiser passes that kind of metadata on to replacements.
constexpr char PlaceMark[] = "offload-place";

/// Before a thread-local variable's symbol, this names the undefined variable
/// that marks its uses.
constexpr char ThreadVariablePrefix[] = "__thread_local.";

} // namespace ompabi

#endif
