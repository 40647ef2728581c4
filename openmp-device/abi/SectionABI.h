//===- SectionABI.h - How the front end describes a section -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang passes a section of `target update` that is not contiguous as rows of
// {offset, count, stride}, in a form that is ambiguous. The front-end plugin
// makes it write these rows instead:
//   1. {ExactSection, N, bytes from the item's base to the first element}
//   2. N dimensions, the outermost first: {0, count, stride in bytes}
//   3. If the elements so far are pointers to be followed, 1 and 2 again, with
//      each pointer as the base.
//   4. {0, 1, size of an element}
//   5. One more row, which means nothing.
// The item's size is the number of rows.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_SECTIONABI_H
#define OFFLOAD_OPENMP_DEVICE_ABI_SECTIONABI_H

#include <cstdint>

namespace omptarget {

/// No array is long enough to have this as a lower bound.
constexpr uint64_t ExactSection = uint64_t(1) << 62;

} // namespace omptarget

#endif
