//===- Buffers.cpp - Tests for buffers and accessors ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Common.h"

TEST(Buffers, RectanglesMoveInAllDirections) {
  using Size = sycl::range<2>;
  using At = sycl::id<2>;
  constexpr size_t Rows = 16, Columns = 32;
  std::vector<int> Start(Rows * Columns, -1), Tile(4 * 5), Patch(2 * 3, 77);
  sycl::queue Q;
  {
    sycl::buffer<int, 2> Src(Start.data(), {Rows, Columns});
    sycl::buffer<int, 2> Dst(Size{Rows, Columns});
    Q.submit([&](sycl::handler &H) {
      sycl::accessor A(Src, H, sycl::read_write);
      H.parallel_for(Src.get_range(),
                     [=](At I) { A[I] += 1 + I[0] * 100 + I[1]; });
    });
    Q.submit([&](sycl::handler &H) {
      H.fill(sycl::accessor(Dst, H, sycl::write_only, sycl::no_init), 9);
    });
    Q.submit([&](sycl::handler &H) {
      H.copy(sycl::accessor(Src, H, Size(4, 5), At(2, 3), sycl::read_only),
             Tile.data());
    });
    Q.submit([&](sycl::handler &H) {
      H.copy(sycl::accessor(Src, H, Size(4, 5), At(2, 3), sycl::read_only),
             sycl::accessor(Dst, H, Size(4, 5), At(8, 1), sycl::write_only));
    });
    Q.submit([&](sycl::handler &H) {
      H.copy(Patch.data(),
             sycl::accessor(Dst, H, Size(2, 3), At(0, 20), sycl::write_only));
    });
    sycl::host_accessor Got(Dst, sycl::read_only);
    for (size_t Y = 0; Y < Rows; ++Y)
      for (size_t X = 0; X < Columns; ++X)
        ASSERT_EQ(Got[Y][X], Y - 8 < 4 && X - 1 < 5 ? int((Y - 6) * 100 + X + 2)
                             : Y < 2 && X - 20 < 3  ? 77
                                                    : 9);
  }
  Q.wait();
  for (size_t I = 0; I < Tile.size(); ++I)
    ASSERT_EQ(Tile[I], int((I / 5 + 2) * 100 + I % 5 + 3));
  for (size_t I = 0; I < Start.size(); ++I)
    ASSERT_EQ(Start[I], int(I / Columns * 100 + I % Columns));
}

TEST(Buffers, ABoxInThreeDimensions) {
  sycl::range<3> Whole(4, 5, 6), Box(2, 3, 4);
  std::vector<int> Data(Whole.size()), Part(Box.size());
  std::iota(Data.begin(), Data.end(), 0);
  sycl::buffer<int, 3> Cube(Data.data(), Whole);
  sycl::queue()
      .submit([&](sycl::handler &H) {
        H.copy(sycl::accessor(Cube, H, Box, sycl::id(1, 2, 1), sycl::read_only),
               Part.data());
      })
      .wait();
  for (size_t I = 0; I < Part.size(); ++I)
    ASSERT_EQ(Part[I],
              int((I / 12 + 1) * 30 + (I / 4 % 3 + 2) * 6 + I % 4 + 1));
}

TEST(Buffers, ASubBufferChangesOnlyItsPart) {
  std::vector<int> Line(1024, 1);
  sycl::queue Q;
  {
    sycl::buffer<int> Whole(Line.data(), Line.size());
    sycl::buffer<int> Part(Whole, 512, 256);
    update(Q, Part, 1, 5);
    update(Q, Whole, 2, 0);
    Q.submit([&](sycl::handler &H) {
      H.fill(sycl::accessor(Part, H, sycl::range(8), sycl::write_only), -3);
    });
  }
  for (size_t I = 0; I < Line.size(); ++I)
    ASSERT_EQ(Line[I], I - 512 < 8 ? -3 : I - 512 < 256 ? 12 : 2);
}

TEST(Buffers, AnAccessorHasAnOffsetInASubBuffer) {
  std::vector<int> Line(256), Wanted(256), Out(3), In{-1, -2, -3};
  std::iota(Line.begin(), Line.end(), 0);
  std::iota(Wanted.begin(), Wanted.end(), 0);
  sycl::queue Q;
  {
    sycl::buffer<int> Whole(Line), Part(Whole, 64, 32), Other(3);
    auto At = [&](sycl::handler &H, size_t Offset, auto Mode) {
      return sycl::accessor(Part, H, sycl::range(3), sycl::id(Offset), Mode);
    };
    Q.submit([&](sycl::handler &H) {
      auto To = At(H, 2, sycl::read_write);
      auto From = At(H, 29, sycl::read_only);
      H.parallel_for(3, [=](sycl::id<1> I) { To[I] += From[I]; });
    });
    Q.submit([&](sycl::handler &H) { H.fill(At(H, 6, sycl::write_only), 7); });
    Q.submit([&](sycl::handler &H) {
      H.copy(In.data(), At(H, 10, sycl::write_only));
    });
    Q.submit([&](sycl::handler &H) {
      H.copy(At(H, 11, sycl::read_only), Out.data());
    });
    Q.submit([&](sycl::handler &H) {
      H.copy(At(H, 20, sycl::read_only),
             sycl::accessor(Other, H, sycl::write_only));
    });
    EXPECT_EQ(sycl::host_accessor(Other)[2], 86);
    sycl::host_accessor(Part, sycl::range(2), sycl::id(15))[1] += 1000;
    update(Q, Part, 1, 0);
  }
  Q.wait();
  for (int I = 0; I < 3; ++I) {
    Wanted[66 + I] += 93 + I;
    Wanted[70 + I] = 7;
    Wanted[74 + I] = In[I];
  }
  Wanted[80] += 1000;
  EXPECT_EQ(Line, Wanted);
  EXPECT_EQ(Out, (std::vector{-2, -3, 77}));
}

TEST(Buffers, AnAccessorIsABoxInASubBuffer) {
  using Size = sycl::range<2>;
  using At = sycl::id<2>;
  std::vector<int> Grid(8 * 32, 1), Out(2 * 3);
  sycl::queue Q;
  {
    sycl::buffer<int, 2> Whole(Grid.data(), {8, 32});
    sycl::buffer<int, 2> Rows(Whole, {2, 0}, {4, 32});
    Q.submit([&](sycl::handler &H) {
      sycl::accessor A(Rows, H, Size(2, 3), At(1, 5));
      H.parallel_for(Size(2, 3), [=](At I) { A[I] += 6; });
    });
    Q.submit([&](sycl::handler &H) {
      H.copy(sycl::accessor(Rows, H, Size(2, 3), At(2, 6), sycl::read_only),
             Out.data());
    });
  }
  Q.wait();
  for (size_t I = 0; I < Grid.size(); ++I)
    ASSERT_EQ(Grid[I], I / 32 - 3 < 2 && I % 32 - 5 < 3 ? 7 : 1) << I;
  EXPECT_EQ(Out, (std::vector{7, 7, 1, 1, 1, 1}));
}

TEST(Buffers, NoInitGivesUpOnlyTheAccessorsRange) {
  std::vector<int> Line(64, 1);
  sycl::queue Q;
  {
    sycl::buffer<int> Data(Line);
    Q.submit([&](sycl::handler &H) {
      H.fill(sycl::accessor(Data, H, sycl::range(1), sycl::id(9),
                            sycl::write_only, sycl::no_init),
             5);
    });
    update(Q, Data, 2, 0);
    sycl::host_accessor(Data, sycl::range(1), sycl::id(3), sycl::write_only,
                        sycl::no_init)[0] = 4;
    update(Q, Data, 1, 1);
  }
  for (size_t I = 0; I < Line.size(); ++I)
    ASSERT_EQ(Line[I], I == 3 ? 5 : I == 9 ? 11 : 3) << I;
}

TEST(Buffers, HostAndDeviceTakeTurns) {
  std::vector<int> Start(300, 0);
  sycl::queue Q;
  // These are mapped in two different ways.
  for (sycl::buffer<int> Data :
       {sycl::buffer<int>(Start.data(), 300), sycl::buffer<int>(300)}) {
    update(Q, Data, 0, 1);
    for (int Wanted : {1, 4, 10}) {
      ASSERT_TRUE(allAre(sycl::host_accessor(Data, sycl::read_only), Wanted));
      for (int &Value : sycl::host_accessor(Data))
        ++Value;
      update(Q, Data, 2, 0);
    }
    for (int &Value :
         sycl::host_accessor(Data, sycl::write_only, sycl::no_init))
      Value = 7;
    update(Q, Data, 3, 0);
    ASSERT_TRUE(allAre(sycl::host_accessor(Data, sycl::read_only), 21));
  }
}

TEST(Buffers, ConstantDataIsNotWritten) {
  static constexpr int Table[4] = {1, 2, 3, 4};
  sycl::queue Q;
  sycl::buffer<int> Term(Table, 4), Sum(4);
  update(Q, Sum, 0, 10);
  addTo(Q, Sum, Term);
  EXPECT_EQ(sycl::host_accessor(Term, sycl::read_only)[3], 4);
  EXPECT_EQ(sycl::host_accessor(Sum, sycl::read_only)[3], 14);
  update(Q, Term, 2, 0);
  EXPECT_EQ(sycl::host_accessor(Term, sycl::read_only)[3], 8);
  sycl::host_accessor{Term}[3] = 5;
  addTo(Q, Sum, Term);
  EXPECT_EQ(sycl::host_accessor(Sum, sycl::read_only)[3], 19);
}

TEST(Buffers, AKernelWritesOnlyItsCopyOfConstantData) {
  const std::vector<int> Table(4, 1);
  sycl::queue Q;
  {
    sycl::buffer<int> Data(Table.data(), 4);
    update(Q, Data, 3, 0);
    EXPECT_TRUE(allAre(sycl::host_accessor(Data, sycl::read_only), 3));
  }
  EXPECT_TRUE(allAre(Table, 1));
}

TEST(Buffers, ReadersShareOneUpload) {
  std::vector<int> Ones(1 << 18, 1);
  sycl::queue Q;
  sycl::buffer<int> Term(Ones.data(), Ones.size());
  std::vector<sycl::buffer<int>> Sums;
  for (int I = 0; I < 6; ++I)
    update(Q, Sums.emplace_back(Ones.size()), 0, I);
  for (sycl::buffer<int> &Sum : Sums)
    addTo(Q, Sum, Term);
  // The last first, so that nothing else has waited for the upload.
  for (int I = 5; I >= 0; --I)
    ASSERT_TRUE(allAre(sycl::host_accessor(Sums[I], sycl::read_only), I + 1));
}

TEST(Buffers, TwoContextsShareOne) {
  sycl::device Device;
  sycl::queue A(sycl::context(Device), Device),
      B(sycl::context(Device), Device);
  sycl::buffer<int> Data(100);
  update(A, Data, 0, 3);
  update(B, Data, 2, 1);
  update(A, Data, 2, 0);
  EXPECT_TRUE(allAre(sycl::host_accessor(Data, sycl::read_only), 14));
}
