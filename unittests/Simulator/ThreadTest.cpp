//===- ThreadTest.cpp - Branches, calls, memory, barriers and atomics -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

#include <gmock/gmock.h>
#include <numeric>

using namespace offload::test;

namespace {

/// Defines functions for the host, and their text as \p Name for the device.
#define FOR_BOTH(Name, ...) __VA_ARGS__ constexpr char Name[] = #__VA_ARGS__;

class ThreadTest : public Client {
protected:
  /// Leaves the last hardware thread of a group with idle lanes.
  static constexpr unsigned Items = 75, Groups = 3, Count = Items * Groups;

  /// Runs \p Body with the global ID I, the local ID L and zeroed `Shared`
  /// memory. Its return value must be that of \p Wanted for I and the width.
  void check(const std::string &Body,
             const std::function<unsigned(unsigned, unsigned)> &Wanted,
             const std::string &Functions = "", const char *Options = "") {
    std::span Out = allocate<unsigned>(Count);
    Shared = allocate<unsigned>(16 * Count);
    std::string Source = Functions +
                         "\nuint body(uint I, uint L, global uint *Shared, "
                         "local uint *Local) {" +
                         Body + R"(}
        KERNEL(global uint *Out, global uint *Shared) {
          local uint Local[1024];
          Out[get_global_id(0)] = body(get_global_id(0), get_local_id(0), Shared, Local);
        })";
    for (ze_kernel_handle_t Kernel : build(Source, Options)) {
      std::ranges::fill(Shared, 0);
      std::ranges::fill(Out, 77);
      MUST(launch(Kernel, {Groups, 1, 1}, {Items, 1, 1}, Out, Shared));
      for (unsigned I = 0; I < Count; ++I)
        ASSERT_EQ(Out[I], Wanted(I, getWidth(Kernel)))
            << "in item " << I << " of width " << getWidth(Kernel);
    }
  }

  /// Checks a function `compute` that host and device both have.
  void check(const char *Text, unsigned (*Compute)(unsigned),
             const char *Options = "") {
    check(
        "return compute(I);", [=](unsigned I, unsigned) { return Compute(I); },
        Text, Options);
  }

  std::span<unsigned> Shared;
};

namespace branches {
FOR_BOTH(
    Text, unsigned compute(unsigned I) {
      unsigned Sum = 0;
      for (unsigned X = I + 1; X != 1; X = X % 2 ? 3 * X + 1 : X / 2) {
        if (X % 11 == 3)
          continue;
        for (unsigned K = 0; K < X % 5; ++K) {
          if (Sum % 97 == 96)
            return Sum;
          switch ((Sum + K) % 4) {
          case 0:
            Sum += X;
            break;
          case 1:
            Sum ^= K + 8;
            break;
          default:
            Sum = Sum * 3 + 1;
          }
        }
        if (Sum % 53 == 7)
          break;
      }
      return ~Sum;
    })
} // namespace branches

TEST_F(ThreadTest, LanesBranchApartAndJoin) {
  check(branches::Text, branches::compute);
  check(branches::Text, branches::compute, "-cl-opt-disable");
}

namespace calls {
FOR_BOTH(
    Text,
    __attribute__((noinline)) unsigned leaf(unsigned X) {
      return X % 3 ? X * X : X + 5;
    } __attribute__((noinline)) unsigned compute(unsigned I) {
      return I < 3 ? leaf(I + 1)
                   : 3 * compute(I / 2) ^ (I % 4 ? compute(I / 5) : leaf(I));
    })
} // namespace calls

TEST_F(ThreadTest, LanesRecurseToDifferentDepths) {
  check(calls::Text, calls::compute);
}

namespace arrays {
FOR_BOTH(
    Text, unsigned compute(unsigned I) {
      // One fits in registers, which are then indexed, and one needs memory.
      unsigned Small[6], Large[300];
      for (unsigned K = 0; K < 6; ++K)
        Small[K] = I * K + 1;
      Small[I % 6] = 9;
      for (unsigned K = 0; K < 300; ++K)
        Large[K] = Small[(I + K) % 6] + K;
      return Large[I * 7 % 300] + Large[Large[I] % 300];
    })
} // namespace arrays

TEST_F(ThreadTest, PrivateArraysBelongToTheirLanes) {
  check(arrays::Text, arrays::compute);
}

TEST_F(ThreadTest, SpilledRegistersComeBack) {
  constexpr unsigned Live = 200;
  std::string Body;
  for (unsigned K = 0; K < Live; ++K)
    Body += "uint V" + std::to_string(K) +
            " = ((volatile global uint *)Shared)[I] + I * " +
            std::to_string(K) + ";";
  Body += "barrier(CLK_GLOBAL_MEM_FENCE); uint Sum = ((volatile global uint "
          "*)Shared)[I];";
  for (unsigned K = Live; K--;)
    Body += "Sum = Sum * 3 ^ V" + std::to_string(K) + ";";
  check(Body + "return Sum;", [](unsigned I, unsigned) {
    unsigned Sum = 0;
    for (unsigned K = Live; K--;)
      Sum = Sum * 3 ^ I * K;
    return Sum;
  });
}

TEST_F(ThreadTest, MemoryTakesEveryWidth) {
  check(R"(global uint *Own = Shared + 16 * I;
           vstore8((uint8)(0, 1, 2, 3, 4, 5, 6, 7) + I, 0, Own);
           ((global uchar *)Own)[1] = 0xA1;
           ((global ushort *)Own)[3] = 0xB2C3;
           ((global ulong *)Own)[1] = 0x500000004ul * I;
           barrier(CLK_GLOBAL_MEM_FENCE);
           uint4 Low = vload4(0, Own);
           return Low.x + Low.y + Low.z + Low.w + vload3(0, Own + 5).z + ((global char *)Own)[1];)",
        [](unsigned I, unsigned) {
          return (0xA100 + I) + (0xB2C30001 + I) + 4 * I + 5 * I + (7 + I) +
                 int8_t(0xA1);
        });
}

TEST_F(ThreadTest, ABarrierOrdersLocalMemory) {
  check(R"(uint Value = I;
           for (int Round = 0; Round < 5; ++Round) {
             Local[L] = Value;
             barrier(CLK_LOCAL_MEM_FENCE);
             Value = Local[(L + 37) % get_local_size(0)];
             barrier(CLK_LOCAL_MEM_FENCE);
           }
           return Value;)",
        [](unsigned I, unsigned) {
          return I / Items * Items + (I % Items + 5 * 37) % Items;
        });
}

TEST_F(ThreadTest, SubGroupsShuffleVoteAndScan) {
  check(R"(uint Lane = get_sub_group_local_id(), Size = get_sub_group_size();
           return sub_group_shuffle(I, (Lane * 5 + 1) % Size) + 256 * sub_group_scan_inclusive_add(Lane) +
                  (sub_group_any(L == 40) << 20) + (sub_group_all(L != 3) << 21) +
                  (sub_group_reduce_max(L) << 24);)",
        [](unsigned I, unsigned Width) {
          unsigned Lane = I % Items % Width, First = I % Items - Lane,
                   Size = std::min(Width, Items - First);
          return I - Lane + (Lane * 5 + 1) % Size + 128 * Lane * (Lane + 1) +
                 ((First == 40 / Width * Width) << 20) + ((First != 0) << 21) +
                 ((First + Size - 1) << 24);
        });
}

TEST_F(ThreadTest, AtomicsLoseNothing) {
  check(R"(if (!L)
             Local[0] = 0;
           barrier(CLK_LOCAL_MEM_FENCE);
           atomic_add(Local, L);
           atomic_inc(Shared);
           atomic_sub(Shared + 1, I);
           atomic_min((global int *)Shared + 2, 9 - (int)I);
           atomic_max(Shared + 3, 9 - I);
           atomic_or(Shared + 4, 1u << I % 20);
           atomic_xor(Shared + 5, I + 1);
           atom_add((global ulong *)Shared + 3, 0x100000001ul);
           atomic_fetch_add((global atomic_float *)Shared + 8, 0.5f);
           for (uint Old = 0, Seen; (Seen = atomic_cmpxchg(Shared + 9, Old, Old + 2)) != Old;)
             Old = Seen;
           barrier(CLK_LOCAL_MEM_FENCE);
           return Local[0] + atomic_xchg(Shared + 16 + I, 1);)",
        [](unsigned, unsigned) { return Items * (Items - 1) / 2; });
  EXPECT_THAT(std::vector(Shared.begin(), Shared.begin() + 10),
              testing::ElementsAre(Count, -(Count * (Count - 1) / 2),
                                   10 - Count, ~0u, 0xFFFFF, 1, Count, Count,
                                   std::bit_cast<unsigned>(Count / 2.f),
                                   2 * Count));
}

TEST_F(ThreadTest, EachItemOfAGridRunsOnce) {
  // The hardware makes the local IDs of the first shape, and the driver those
  // of the second.
  for (ze_kernel_handle_t Kernel :
       build("KERNEL(global uint *Out) { Out[get_global_linear_id()] += 1 + "
             "get_global_linear_id(); }"))
    for (Range Shape : {Range{8, 4, 2}, {3, 5, 7}}) {
      std::span Out = allocate<unsigned>(Shape[0] * Shape[1] * Shape[2] * 30);
      MUST(launch(Kernel, {5, 3, 2}, Shape, Out));
      for (unsigned I = 0; I < Out.size(); ++I)
        ASSERT_EQ(Out[I], I + 1);
    }
}

TEST_F(ThreadTest, GroupsThatFitTogetherCanWaitForEachOther) {
  std::span Arrived = allocate<unsigned>(1);
  MUST(launch(build(R"(KERNEL(global atomic_uint *Arrived) {
                         atomic_fetch_add(Arrived, 1);
                         while (atomic_load(Arrived) < get_num_groups(0));
                       })")[0],
              {100, 1, 1}, {1, 1, 1}, Arrived));
  EXPECT_EQ(Arrived[0], 100u);
}

} // namespace
