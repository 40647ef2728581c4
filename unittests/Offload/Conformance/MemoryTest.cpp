//===- MemoryTest.cpp - Allocation, copies and fills ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <sys/mman.h>

#include <algorithm>
#include <numeric>

namespace offload::test {
namespace {

DEVICE_SUITE(MemoryTest, std::nullopt);

using Bytes = std::vector<uint8_t>;

Bytes makeNoise(size_t Size, unsigned Seed = 1) {
  Bytes Noise(Size);
  for (uint8_t &Byte : Noise)
    Byte = (Seed = Seed * 1664525 + 1013904223) >> 24;
  return Noise;
}

TEST_P(MemoryTest, EveryKindAndSizeKeepsItsBytes) {
  for (ol_alloc_type_t Kind : AllKinds)
    for (size_t Size : {1, 63, 4097, 16384, 16385, (1 << 20) + 1}) {
      Bytes Data = makeNoise(Size);
      EXPECT_TRUE(download(upload(Data, Kind), Size) == Data)
          << Kind << " " << Size;
    }
}

TEST_P(MemoryTest, AnInteriorPointerFindsItsAllocation) {
  for (ol_alloc_type_t Kind : AllKinds)
    for (size_t Size : {100, 3 << 20}) {
      auto *Base = static_cast<char *>(allocateBytes(Size, Kind));
      auto Ask = [&](ol_mem_info_t Key) {
        uint64_t Value = 0;
        size_t Length = 0;
        EXPECT_OK(olGetMemInfoSize(Base + Size - 1, Key, &Length));
        EXPECT_OK(olGetMemInfo(Base + Size - 1, Key, Length, &Value));
        return Value;
      };
      EXPECT_EQ(Ask(OL_MEM_INFO_BASE), uintptr_t(Base));
      EXPECT_EQ(Ask(OL_MEM_INFO_SIZE), Size);
      EXPECT_EQ(Ask(OL_MEM_INFO_TYPE), Kind);
      EXPECT_EQ(Ask(OL_MEM_INFO_DEVICE), uintptr_t(Device));
    }
  size_t Length = 0;
  EXPECT_FAILS(olGetMemInfoSize(static_cast<char *>(allocateBytes(100)) + 100,
                                OL_MEM_INFO_SIZE, &Length),
               NOT_FOUND);
}

TEST_P(MemoryTest, AlignedAllocationsAreAlignedAndDoNotOverlap) {
  for (size_t Alignment : {1, 64, 256, 4096, 1 << 16, 1 << 21}) {
    std::vector<uint8_t *> Made(6);
    for (uint8_t I = 0; I < 6; ++I) {
      ASSERT_OK(olxMemAllocAligned(Device, AllKinds[I / 2], 65, Alignment,
                                   reinterpret_cast<void **>(&Made[I])));
      EXPECT_EQ(uintptr_t(Made[I]) % Alignment, 0U);
      ASSERT_OK(olMemFill(Queue, Made[I], 1, &I, 65));
    }
    for (uint8_t I = 0; I < 6; ++I) {
      EXPECT_EQ(download(Made[I], 65), Bytes(65, I));
      ASSERT_OK(olMemFree(Made[I]));
    }
  }
  void *Ptr = nullptr;
  EXPECT_FAILS(olxMemAllocAligned(Device, OL_ALLOC_TYPE_DEVICE, 8, 24, &Ptr),
               INVALID_VALUE, "power of two");
  EXPECT_FAILS(olxMemAllocAligned(Device, OL_ALLOC_TYPE_DEVICE, SIZE_MAX,
                                  size_t(1) << 63, &Ptr),
               OUT_OF_RESOURCES);
}

TEST_P(MemoryTest, MemoryInUseIsNotHandedOutAgain) {
  const int Old = 1, New = 2;
  for (size_t Size : {256, 4 << 20}) {
    void *Freed = nullptr;
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Size, &Freed));
    Gate Held(Queue);
    ASSERT_OK(olMemFill(Queue, Freed, 4, &Old, Size));
    ASSERT_OK(olMemFree(Freed));
    auto *Fresh = static_cast<int *>(allocateBytes(Size));
    ASSERT_OK(olMemFill(nullptr, Fresh, 4, &New, Size));
    Held.open();
    EXPECT_NE(Fresh, Freed);
    EXPECT_EQ(read(Fresh), New);
  }
}

TEST_P(MemoryTest, FreedMemoryIsRefused) {
  void *Ptr = nullptr;
  int Value = 0;
  ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 64, &Ptr));
  ASSERT_OK(olMemFree(Ptr));
  EXPECT_FAILS(olMemcpy(Queue, Ptr, Device, &Value, Host, 4), INVALID_ARGUMENT,
               "freed");
  EXPECT_FAILS(olMemFill(Queue, Ptr, 4, &Value, 4), INVALID_ARGUMENT, "freed");
}

TEST_P(MemoryTest, AnyPatternFillsAtAnyOffsetWithoutBlocking) {
  std::vector<size_t> Sizes(33);
  std::iota(Sizes.begin(), Sizes.end(), 1);
  Sizes.insert(Sizes.end(), {128, 256});
  for (bool Blocked : {false, true}) {
    Bytes Wanted(200000, 0xEE);
    uint8_t *Target = upload(Wanted);
    std::optional<Gate> Held;
    if (Blocked)
      Held.emplace(Queue);
    size_t At = 0;
    auto Fill = [&](size_t Size, size_t Offset, size_t Repeats) {
      At = (At / 256 + 1) * 256 + Offset;
      Bytes Pattern = makeNoise(Size, At);
      ASSERT_OK(
          olMemFill(Queue, Target + At, Size, Pattern.data(), Size * Repeats));
      for (size_t I = 0; I < Size * Repeats; ++I)
        Wanted[At++] = Pattern[I % Size];
      // The call has copied the pattern.
      std::fill(Pattern.begin(), Pattern.end(), 0);
    };
    for (size_t Size : Sizes)
      for (size_t Offset : {0, 1, 2, 3})
        Fill(Size, Offset, 5);
    Fill(3, 1, 40001);
    Held.reset();
    EXPECT_TRUE(download(Target, Wanted.size()) == Wanted);
  }
}

TEST_P(MemoryTest, PlainHostMemoryCanBeFilled) {
  const int Value = 0x01020304;
  for (ol_queue_handle_t On : {Queue, ol_queue_handle_t()}) {
    Ints Plain(10);
    ASSERT_OK(olMemFill(On, Plain.data(), 4, &Value, 40));
    ASSERT_OK(olSyncQueue(Queue));
    EXPECT_EQ(Plain, Ints(10, Value));
  }
}

TEST_P(MemoryTest, CopiesGoBetweenAnyTwoDevicesOnAnyQueue) {
  const Bytes Data = makeNoise((4 << 20) + 77);
  uint8_t *Source = upload(Data);
  for (ol_device_handle_t Other : listDevices()) {
    Session There;
    There.enter(Other);
    for (ol_queue_handle_t On : {Queue, There.Queue, ol_queue_handle_t()}) {
      auto *Target = static_cast<uint8_t *>(There.allocateBytes(Data.size()));
      Bytes Back(Data.size());
      ASSERT_OK(olMemcpy(On, Target, Other, Source, Device, Data.size()));
      ASSERT_OK(olMemcpy(On, Back.data(), Host, Target, Other, Data.size()));
      ASSERT_OK(olSyncQueue(On ? On : Queue));
      EXPECT_TRUE(Back == Data);
    }
    There.leave();
  }
}

TEST_P(MemoryTest, ACopyReadsWhatAnEarlierCopyWrote) {
  int *First = upload(Ints{5}), *Second = upload(Ints{0});
  int Between = -1, Last = -1;
  ASSERT_OK(olMemcpy(Queue, &Between, Host, First, Device, 4));
  ASSERT_OK(olMemcpy(Queue, Second, Device, &Between, Host, 4));
  ASSERT_OK(olMemcpy(Queue, &Last, Host, &Between, Host, 4));
  EXPECT_EQ(read(Second), 5);
  EXPECT_EQ(Last, 5);
}

TEST_P(MemoryTest, OverlappingCopiesAreRefused) {
  auto *Ptr = static_cast<char *>(allocateBytes(64));
  EXPECT_FAILS(olMemcpy(Queue, Ptr + 8, Device, Ptr, Device, 16),
               INVALID_ARGUMENT, "overlap");
}

TEST_P(MemoryTest, RectanglesMayInterleaveButNotOverlap) {
  int *Grid = upload(Ints{1, 2, 3, 4, 5, 6, 7, 8});
  auto Move = [&](int By) {
    olx_rect_t To{sizeof(To), Grid + By, Device, 4 * sizeof(int)};
    olx_rect_t From{sizeof(From), Grid, Device, 4 * sizeof(int)};
    return olxMemcpyRect(Queue, &To, &From, 2 * sizeof(int), 2, 1);
  };
  EXPECT_FAILS(Move(1), INVALID_ARGUMENT, "overlap");
  EXPECT_OK(Move(2));
  EXPECT_EQ(download(Grid, 8), (Ints{1, 2, 1, 2, 5, 6, 5, 6}));
}

TEST_P(MemoryTest, RectanglesCopyBetweenAnyTwoDevices) {
  const Bytes Data = makeNoise(10 * 6 * 4);
  uint8_t *Source = upload(Data);
  for (ol_device_handle_t Other : listDevices())
    for (size_t SlicePitch : {40, 43}) {
      Session There;
      There.enter(Other);
      Bytes Wanted(100, 0);
      uint8_t *Target = There.upload(Wanted);
      olx_rect_t From{sizeof(From), Source + 12, Device, 10, 60};
      olx_rect_t To{sizeof(To), Target + 1, Other, 8, SlicePitch};
      ASSERT_OK(olxMemcpyRect(SlicePitch == 40 ? Queue : nullptr, &To, &From, 5,
                              3, 2));
      ASSERT_OK(olSyncQueue(Queue));
      for (size_t I = 0; I < 30; ++I)
        Wanted[1 + I / 15 * SlicePitch + I / 5 % 3 * 8 + I % 5] =
            Data[12 + I / 15 * 60 + I / 5 % 3 * 10 + I % 5];
      EXPECT_EQ(There.download(Target, 100), Wanted);
      EXPECT_FAILS(olxMemcpyRect(Queue, &To, &From, 5, 3, 4), INVALID_SIZE,
                   "past the end");
      EXPECT_FAILS(olxMemcpyRect(Queue, &To, &From, 9, 3, 1), INVALID_SIZE,
                   "pitch");
      There.leave();
    }
}

TEST_P(MemoryTest, ARectangularFillLeavesTheGapsAlone) {
  EXPECT_TRUE(has(Device, OLX_FEATURE_RECTANGLES));
  const uint8_t Pattern[] = {1, 2, 3};
  // With gaps between rows and slices, between slices only, and with none.
  for (auto [RowPitch, SlicePitch] : {std::pair(8, 43), {6, 36}, {6, 30}})
    for (ol_alloc_type_t Kind : AllKinds) {
      Bytes Wanted(130, 9);
      uint8_t *Target = upload(Wanted, Kind);
      olx_rect_t To{sizeof(To), Target + 1, Device, size_t(RowPitch),
                    size_t(SlicePitch)};
      ASSERT_OK(olxMemFillRect(Kind == OL_ALLOC_TYPE_HOST ? nullptr : Queue,
                               &To, 3, Pattern, 6, 5, 3));
      for (size_t I = 0; I < 90; ++I)
        Wanted[1 + I / 30 * SlicePitch + I / 6 % 5 * RowPitch + I % 6] =
            Pattern[I % 3];
      EXPECT_FAILS(olxMemFillRect(Queue, &To, 1, Pattern, 6, 5, 5),
                   INVALID_SIZE, "past the end");
      EXPECT_FAILS(olxMemFillRect(Queue, &To, 3, Pattern, 5, 1, 1),
                   INVALID_SIZE, "multiple of PatternSize");
      EXPECT_OK(olxMemFillRect(Queue, &To, 1, Pattern, 6, 0, 3));
      EXPECT_EQ(download(Target, Wanted.size()), Wanted);
    }
}

TEST_P(MemoryTest, HintsChangeNoResult) {
  const Bytes Data = makeNoise(10000);
  for (ol_alloc_type_t Kind : AllKinds) {
    uint8_t *Source = upload(Data, Kind), *Copy = upload(Bytes(10000), Kind);
    for (int Advice = 0; Advice <= OLX_ADVICE_BIAS_UNCACHED; ++Advice)
      ASSERT_OK(olxMemAdvise(Queue, Source + 1, 9000, olx_advice_t(Advice)));
    ASSERT_OK(olxMemPrefetch(Queue, Source, 10000));
    ASSERT_OK(olMemcpy(Queue, Copy, Device, Source, Device, 10000));
    ASSERT_OK(olxMemPrefetch(Queue, Copy + 10, 0));
    EXPECT_TRUE(download(Copy, 10000) == Data);
    EXPECT_FAILS(olxMemPrefetch(Queue, Source + 1, 10000), INVALID_SIZE,
                 "past the end");
    EXPECT_FAILS(olxMemAdvise(Queue, Source, 1, olx_advice_t(8)),
                 INVALID_ENUMERATION, "Advice 8");
  }
}

TEST_P(MemoryTest, ReadOnlyMemoryIsCopiedAndRegisteredOrRefused) {
  constexpr size_t Size = 64 << 10;
  void *Pages = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(Pages, MAP_FAILED);
  Bytes Noise = makeNoise(Size);
  std::ranges::copy(Noise, static_cast<uint8_t *>(Pages));
  ASSERT_EQ(mprotect(Pages, Size, PROT_READ), 0);
  void *Pinned = nullptr;
  ol_result_t Refusal = olMemRegister(Device, Pages, Size, 0, &Pinned);
  // Intel's driver pins only for writing.
  if (Refusal && has(Device, OLX_FEATURE_HOST_REGISTRATION)) {
    EXPECT_FALSE(isBundled(Device)) << Refusal->Details;
    EXPECT_NE(std::string(Refusal->Details).find("read-only"),
              std::string::npos)
        << Refusal->Details;
  }
  uint8_t *There = upload(Bytes(Size));
  for (bool Native : {false, true}) {
    void *List = nullptr;
    if (Native && has(Device, OLX_FEATURE_NATIVE_HANDLES))
      ASSERT_OK(olxGetNativeQueue(Queue, &List));
    ASSERT_OK(olMemFill(Queue, There, 1, "", Size));
    ASSERT_OK(olMemcpy(Queue, There, Device, Pages, Host, Size));
    EXPECT_TRUE(download(There, Size) == Noise);
  }
  if (!Refusal)
    EXPECT_OK(olMemUnregister(Device, Pages));
  munmap(Pages, Size);
}

TEST_P(MemoryTest, UnregisteredMemoryIsNotHandedOutAgain) {
  constexpr size_t Size = 8 << 20;
  std::unique_ptr<void, decltype(&free)> Own(aligned_alloc(2 << 20, Size),
                                             free);
  void *Pinned = nullptr;
  if (has(Device, OLX_FEATURE_HOST_REGISTRATION)) {
    ASSERT_OK(olMemRegister(Device, Own.get(), Size, 0, &Pinned));
    ASSERT_OK(olMemUnregister(Device, Own.get()));
  }
  ASSERT_OK(olxTrimMemoryPools(Device));
  // The driver may keep other blocks of this size too.
  for (int I = 0; I < 4; ++I)
    EXPECT_NE(allocateBytes(Size, OL_ALLOC_TYPE_HOST), Own.get());
}

TEST_P(MemoryTest, RegisteredRangesNestAndSharePages) {
  Bytes Plain = makeNoise(40000);
  uint8_t *Base = Plain.data();
  void *Pinned = nullptr;
  if (!has(Device, OLX_FEATURE_HOST_REGISTRATION)) {
    EXPECT_FAILS(olMemRegister(Device, Base, 100, 0, &Pinned), UNSUPPORTED);
    return;
  }
  ASSERT_OK(olMemRegister(Device, Base + 100, 20000, 0, &Pinned));
  EXPECT_EQ(Pinned, Base + 100);
  ASSERT_OK(olMemRegister(Device, Base + 200, 50, 0, &Pinned));
  ASSERT_OK(olMemRegister(Device, Base + 20100, 50, 0, &Pinned));
  EXPECT_FAILS(olMemRegister(Device, Base, 150, 0, &Pinned), INVALID_ARGUMENT,
               "overlap");
  // This copy starts before the ranges and ends after them.
  EXPECT_TRUE(download(upload(Plain), Plain.size()) == Plain);
  for (size_t Offset : {100, 200, 20100})
    EXPECT_OK(olMemUnregister(Device, Base + Offset));
  EXPECT_FAILS(olMemUnregister(Device, Base + 100), INVALID_ARGUMENT,
               "not registered");
}

} // namespace
} // namespace offload::test
