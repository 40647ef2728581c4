//===- AnnotationTest.cpp - What annotations of a trace accept ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// test/tools/offload-run-trace.test sees what becomes of them.
//
//===----------------------------------------------------------------------===//

#include "Conformance.h"

namespace offload::test {
namespace {

DEVICE_SUITE(AnnotationTest, std::nullopt);

TEST_P(AnnotationTest, RangesNestWithinTheirThread) {
  EXPECT_OK(olxPushRange("outer", "a.c:1"));
  EXPECT_OK(olxPushRange("", nullptr));
  EXPECT_FAILS(olxPushRange(nullptr, nullptr), INVALID_NULL_POINTER, "Name");
  std::async(std::launch::async, [] {
    EXPECT_FAILS(olxPopRange(), INVALID_ARGUMENT, "no open range");
  }).wait();
  EXPECT_OK(olxPopRange());
  EXPECT_OK(olxPopRange());
  EXPECT_FAILS(olxPopRange(), INVALID_ARGUMENT, "no open range");
}

TEST_P(AnnotationTest, BadArgumentsAreRefused) {
  int X = 0;
  EXPECT_OK(olxNoteData(Device, OLX_DATA_COPIED_IN, "x", &X, sizeof(X)));
  EXPECT_FAILS(olxNoteData(Device, olx_data_event_t(4), "x", &X, 4),
               INVALID_ENUMERATION);
  EXPECT_FAILS(olxNoteData(nullptr, OLX_DATA_MAPPED, "x", &X, 4),
               INVALID_NULL_HANDLE, "Device");
  EXPECT_FAILS(olxNoteData(Device, OLX_DATA_COPIED_IN, "x", nullptr, 4),
               INVALID_NULL_POINTER, "HostPtr");
  EXPECT_FAILS(olxIgnoreLeak(nullptr), INVALID_NULL_POINTER, "Object");
  EXPECT_FAILS(olxGetTracing(nullptr), INVALID_NULL_POINTER, "On");
}

} // namespace
} // namespace offload::test
