//===- KernelTest.h - Tests at each of clang's levels -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_TEST_KERNELTEST_H
#define ZEP_TEST_KERNELTEST_H

#include "Fixture.h"

#include <gmock/gmock.h>

namespace zep::test {

/// The parameter is the level at which clang compiled the kernels.
class KernelTest : public testing::TestWithParam<const char *> {
protected:
  static std::string fileOf(const std::string &Source) {
    return "kernels/" + Source + "." + GetParam() + ".spv";
  }

  /// Built once, and kept as long as the session.
  static Module &module(const std::string &Source) {
    static auto &Built = *new std::map<std::string, Module>;
    return Built.try_emplace(fileOf(Source), fileOf(Source)).first->second;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): Name is declared here.
#define KERNEL_TEST_SUITE(Name)                                                \
  using Name = KernelTest;                                                     \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::Values("O0", "O2"),                \
                           [](const auto &Info) { return Info.param; })
// NOLINTEND(bugprone-macro-parentheses)

/// The values of \p F from 0 to \p Count - 1.
template <typename T = int, typename Function>
std::vector<T> tabulate(uint32_t Count, Function F) {
  std::vector<T> Values(Count);
  for (uint32_t I = 0; I < Count; ++I)
    Values[I] = F(int(I));
  return Values;
}

/// Global ids, each moved \p Times places round its group.
inline std::vector<int> rotated(uint32_t Groups, int Size, int Times) {
  return tabulate(Groups * Size,
                  [&](int I) { return I - I % Size + (I + Times) % Size; });
}

} // namespace zep::test

#endif
