//===- Rules.h - What the tests of rules share ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A test's name starts with the id of its rule, and each rule has one. Unless a
// test asks otherwise, the driver is strict and has the profile 'dual'.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_RULES_H
#define ZEP_RULES_H

#include "Helpers.h"

namespace zep::test {

constexpr const char *Profile = "ZE_PORTABLE_PROFILE";
constexpr const char *Schedule = "ZE_PORTABLE_SCHEDULE";
constexpr const char *Copy = "zeCommandListAppendMemoryCopy";
constexpr const char *Fill = "zeCommandListAppendMemoryFill";
constexpr const char *Launch = "zeCommandListAppendLaunchKernel";

inline const Module &rulesModule() {
  static const auto *const Instance = new Module("driver/rules.spv");
  return *Instance;
}

/// Whether \p Attempt fails or not, as \p Fails says, and stderr starts with
/// \p Start; or, if that is empty, stays so.
inline testing::AssertionResult
reports(const std::string &Start, bool Fails,
        const std::function<ze_result_t()> &Attempt) {
  testing::internal::CaptureStderr();
  ze_result_t Result = Attempt();
  std::string Report = testing::internal::GetCapturedStderr();
  if ((Result > ZE_RESULT_NOT_READY) == Fails &&
      (Start.empty()
           ? Report.empty()
           : Report.starts_with("ze_portable: strict: rule " + Start)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "result " << Result << ", stderr: " << Report;
}

#define EXPECT_BREAKS(Rule, Call, Attempt)                                     \
  EXPECT_TRUE(                                                                 \
      reports(Rule ": " + std::string(Call), true, [&] { return Attempt; }))
#define EXPECT_WARNS(Rule, Call, Attempt)                                      \
  EXPECT_TRUE(reports(Rule ": " + std::string(Call) + ": warning", false,      \
                      [&] { return Attempt; }))
#define EXPECT_QUIET(Attempt)                                                  \
  EXPECT_TRUE(reports("", false, [&] { return Attempt; }))

} // namespace zep::test

#endif
