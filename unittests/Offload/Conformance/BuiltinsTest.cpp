//===- BuiltinsTest.cpp - OpenCL C as offload_add_spirv builds it ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <algorithm>

namespace offload::test {
namespace {

using Floats = std::vector<float>;

class BuiltinsTest : public DeviceFixture {
protected:
  template <typename... Ts>
  void run(const char *Name, ol_kernel_launch_size_args_t Sizes, Ts *...Data) {
    EXPECT_OK(launch(getKernel(Name, load("Builtins.spv")),
                     std::array<void *, sizeof...(Ts)>{Data...}, Sizes));
  }
};
FIXTURE_SUITE(BuiltinsTest, OLX_FEATURE_SPIRV_IMAGES);

/// One of char, uchar, short, and so on up to ulong.
struct IntegerType {
  explicit IntegerType(int Number)
      : Count(__int128(1) << (8 << Number / 2)),
        Least(Number % 2 ? 0 : -Count / 2) {}
  __int128 wrap(__int128 X) const {
    return Least + ((X - Least) & (Count - 1));
  }
  __int128 saturate(__int128 X) const {
    return std::clamp(X, Least, Least + Count - 1);
  }
  __int128 Count, Least;
};

TEST_P(BuiltinsTest, IntegersWrapOrSaturate) {
  std::vector<uint64_t> In{0, 5, uint64_t(-5)};
  for (int Bit : {7, 8, 15, 16, 31, 32, 63})
    for (uint64_t Edge : {1UL << Bit, -(1UL << Bit)})
      In.insert(In.end(), {Edge - 1, Edge});
  size_t Count = In.size() * 8 * 8 * 4;
  uint64_t *Out = upload(std::vector<uint64_t>(Count));
  run("convertIntegers", items(In.size()), upload(In), Out);

  std::vector<uint64_t> Got = download(Out, Count);
  const uint64_t *Next = Got.data();
  for (uint64_t Given : In)
    for (int From = 0; From < 8; ++From)
      for (int To = 0; To < 8; ++To)
        for (int Form = 0; Form < 4; ++Form) {
          __int128 X = IntegerType(From).wrap(Given);
          ASSERT_EQ(*Next++, uint64_t(Form % 2 ? IntegerType(To).saturate(X)
                                               : IntegerType(To).wrap(X)))
              << Given << " from type " << From << " to " << To << ", form "
              << Form;
        }
}

TEST_P(BuiltinsTest, FloatsRoundAsAsked) {
  float *Data = upload(Floats{-2.5, 2051, 0, 0, 0, 0, 0, 0, 0});
  run("convertFloats", items(), Data);
  EXPECT_EQ(download(Data, 9),
            (Floats{-2.5, -2, -3, 0, 127, 2050, 2052, -2.5, 2051 * 8192 + 2}));
}

TEST_P(BuiltinsTest, ThreeAlignedHalvesTakeTheRoomOfFour) {
  // Half number I is 1024 + I.
  std::vector<uint16_t> Halves(12);
  for (size_t I = 0; I < Halves.size(); ++I)
    Halves[I] = 0x6400 + I;
  float *Out = upload(Floats(6));
  run("loadHalves", items(), upload(Halves), Out);
  EXPECT_EQ(download(Out, 6), (Floats{1028, 1029, 1030, 1032, 1033, 1034}));
}

TEST_P(BuiltinsTest, AnyAndAllTestTheSignBits) {
  int *Data = upload(Ints{1, 3, 5, -2});
  run("testSigns", items(), Data);
  EXPECT_EQ(download(Data, 4), (Ints{1, 0, 0, 1}));
}

TEST_P(BuiltinsTest, AtomicsCountAcrossGroups) {
  int *Data = upload(Ints(12));
  run("count", items(16, 4), Data);
  EXPECT_EQ(download(Data, 12), (Ints{128, -64, -58, -1, 192, 64, 1, 10, 7, 1,
                                      4, std::bit_cast<int>(63.f)}));
}

} // namespace
} // namespace offload::test
