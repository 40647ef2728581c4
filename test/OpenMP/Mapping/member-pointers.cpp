// Pointers and references in structs are attached, in any order of mapping.
// RUN: %{host-c++} %s -o %t.host && %t.host
// RUN: %{c++} -DWITH_PLUGIN -O2 %s -o %t && %{run} %t
// RUN: %{run} --fails --check=CUT %t cut

// RUN: %{clang++} -DWITH_PLUGIN %{without}member-pointers %s -o %t.unmended
// RUN: not %t.unmended

#include "Inputs/Expect.h"

#include <vector>

struct Grid {
  int &at(int I) const { return Cells[I]; }
  int *begin() const { return Cells; }
  int *end() const { return Cells + Count; }

  int Count;
  int *Cells, *Spare;
};

static void targetIsMappedFirst() {
  int Cells[4] = {}, Spare[4] = {};
  Grid G{4, Cells, Spare};
#pragma omp target data map(G.Cells[0 : 4], G.Spare[1 : 3])
  {
#pragma omp target
    G.at(1) = G.Spare[1] = G.Count;
    EXPECT(Cells[1] == 0 && G.Cells == Cells);

    // OpenMP attaches neither, so the host must see what became of them.
#pragma omp target
    {
      int *Old = G.Cells;
      G.Cells = G.Spare, G.Spare = Old + 2;
    }
    EXPECT(G.Cells == Spare && G.Spare == Cells + 2);
    G = {4, Cells, Spare};
  }
  EXPECT(Cells[1] == 4 && Spare[1] == 4);
}

static void rowsAreMappedBeforeTheirTable() {
  int Values[3][2] = {}, *Rows[3];
  Grid Grids[3];
  for (int I = 0; I < 3; ++I) {
    Grids[I].Cells = Rows[I] = Values[I];
#pragma omp target enter data map(to : Grids[I].Cells[0 : 2])
#pragma omp target enter data map(to : Rows[I][0 : 2])
  }
#pragma omp target data map(Grids, Rows)
#pragma omp target
  for (int I = 0; I < 3; ++I)
    Grids[I].Cells[0] = Rows[I][1] = I + 1;
  for (int I = 0; I < 3; ++I) {
    EXPECT(Values[I][0] == 0 && Values[I][1] == 0 && Rows[I] == Values[I]);
#pragma omp target exit data map(release : Rows[I][0 : 2])
#pragma omp target exit data map(from : Grids[I].Cells[0 : 2])
    EXPECT(Values[I][0] == I + 1 && Values[I][1] == I + 1);
  }
}

static void pointersStorageIsReused() {
  int Cells[4] = {};
  auto *G = static_cast<Grid *>(malloc(sizeof(Grid)));
  G->Cells = Cells;
#pragma omp target enter data map(to : G->Cells[0 : 4])
  auto *Numbers = reinterpret_cast<long *>(G);
#pragma omp target map(from : Numbers[0 : 3])
  Numbers[0] = Numbers[1] = Numbers[2] = 7;
  EXPECT(Numbers[1] == 7);
  free(G);
#pragma omp target exit data map(delete : Cells)
}

struct View {
  void bump() {
#pragma omp target map(Data[0 : 4])
    Data[2] += Step;
#pragma omp target data map(Data[0 : 4])
    {
#pragma omp target
      Data[2] += Step, Count += Step, Same += 1, Pair[1] = Step;
      EXPECT(Data[2] == Step);
    }
#pragma omp target map(Pair[1 : 1], Count)
    Pair[1] += Count;
  }

  long Step;
  int &Count, &Same;
  int *&Data;
  int (&Pair)[2];
};

static void referencesAreAttached() {
  int Cells[4] = {}, *First = Cells, Count = 1, Pair[2] = {};
  View V{10, Count, Count, First, Pair};
  V.bump();
  EXPECT(Cells[2] == 20 && First == Cells && V.Step == 10);
  EXPECT(Count == 12 && Pair[1] == 22);
#pragma omp target data map(V, V.Count)
  {
#pragma omp target
    V.Count = V.Step;
    EXPECT(Count == 12);
  }
  EXPECT(Count == 10 && V.Step == 10);
}

struct Account {
  long Step;
  int &Own, &Common;
};
#pragma omp declare mapper(Account A) map(A.Step, A.Own, A.Common)

static void mappersReferencesAreAttached() {
  int First = 1, Second = 2;
  Account All[2] = {{5, First, First}, {6, Second, First}};
#pragma omp target map(All[0 : 2])
  for (int I = 0; I < 2; ++I)
    All[I].Own += All[I].Step, All[I].Common += 100;
  EXPECT(First == 206 && Second == 8 && All[0].Step == 5);
}

#ifdef WITH_PLUGIN

struct Padded {
  long Padding[3];
};
struct Field : Padded, Grid {
  void set(int I) {
#pragma omp target nowait
    Inner.Cells[I] = Cells[I] + 1;
#pragma omp taskwait
  }

  Grid Inner;
};

template <typename Fn> static void runOnDevice(Fn Body) {
#pragma omp target
  Body();
}

static void targetIsMappedByAnotherName() {
  int Cells[8] = {};
  Grid G{8, Cells, nullptr}, *Pointer = &G, *Null = nullptr;
  struct {
    int &Last;
  } Holder{Cells[7]};
  Field F{{}, G, G};
#pragma omp target data map(Cells)
  {
#pragma omp target
    G.Cells[0] = Holder.Last = Null ? Null->Cells[0] : 1;
#pragma omp target firstprivate(G)
    G.at(1) = 1;
#pragma omp target map(Pointer[0 : 1])
    *(Pointer->Cells + 2) = 1;
#pragma omp target
    F.at(3) = 1;
    F.set(4);
    runOnDevice([G] { G.at(5) = 1; });
#pragma omp target data map(G)
#pragma omp target
    G.Cells[6] = 1;
    for (int Cell : Cells)
      EXPECT(Cell == 0);
  }
  for (int Cell : Cells)
    EXPECT(Cell == 1);
  EXPECT(G.Cells == Cells);
}

static void regionsOwnPointerStays() {
  int Cells[1] = {}, Other[1] = {};
  Grid G{1, Cells, nullptr};
#pragma omp target data map(Cells, Other) map(to : G)
  {
#pragma omp target
    G.Cells = Other;
    for (int Turn = 0; Turn < 2; ++Turn) {
#pragma omp target
      ++G.Cells[0];
    }
#pragma omp target update to(G)
#pragma omp target
    ++G.Cells[0];
  }
  EXPECT(Cells[0] == 1 && Other[0] == 2);
}

static void boundsStayTogether() {
  std::vector<int> Values(4);
  int *Data = Values.data(), Size = 0;
#pragma omp target map(Data[0 : 2], Size)
  Size = Values.size();
  EXPECT(Size == 4);
  struct {
    int *Begin, *End;
  } Span{Data, Data + 4};
#pragma omp target data map(Data[0 : 4])
  {
#pragma omp target
    for (size_t I = 0; I < Values.size(); ++I)
      Values[I] = 1;
#pragma omp target
    for (int *Next = Span.Begin; Next != Span.End; ++Next)
      *Next += Span.End - Span.Begin;
    EXPECT(Values[3] == 0);
  }
  EXPECT(Values == std::vector<int>(4, 5) && Values.data() == Data);
}

static void addressIsOnlyANumber() {
  int Cells[1];
  Grid G{1, Cells, nullptr};
  long Number = 0;
#pragma omp target map(Cells, Number)
  Number = (long)G.Cells;
  EXPECT(Number == (long)Cells);
}

static void onlySomeMembersAreMapped() {
  int Cells[4] = {};
  Grid G{4, nullptr, Cells};
#pragma omp target data map(G.Spare[0 : 4]) map(to : G.Count)
#pragma omp target
  G.Spare[3] = G.Count;
  EXPECT(Cells[3] == 4 && !isPresent(&G.Spare));
  Grid Pair[2] = {{}, G}, *First = Pair;
#pragma omp target map(First[1].Spare[0 : 4]) map(to : First[1].Count)
  First[1].Spare[2] = First[1].Count;
  EXPECT(Cells[2] == 4);
}

static void structBehindAPointerIsNotMapped() {
  int Cells[4] = {};
  Grid G{4, Cells, nullptr}, *Pointer = &G;
#pragma omp target map(Pointer->Cells[0 : 4])
  Pointer->Cells[0] = Pointer->Count;
#pragma omp target data map(Pointer->Cells[0 : 4])
#pragma omp target
  Pointer->Cells[1] = Pointer->Count++;
  EXPECT(Cells[0] == 4 && Cells[1] == 4 && G.Count == 5 && G.Cells == Cells);
}

struct Link {
  Grid *Next;
};

static void hostFollowsNoPointer() {
  int Cells[2] = {4, 5}, Result = 0;
  Grid G{2, Cells, nullptr};
  Link L{&G};
#pragma omp target data map(L, L.Next[0 : 1])
#pragma omp target data map(G.Cells[0 : 2])
#pragma omp target data use_device_addr(L)
#pragma omp target has_device_addr(L) map(from : Result)
  Result = L.Next->Cells[1];
  EXPECT(Result == 5);

  // Nothing is at these addresses.
  Link *Null = nullptr, *Wild = reinterpret_cast<Link *>(64);
  Link Ends[2] = {{nullptr}, {reinterpret_cast<Grid *>(64)}};
  Link *Short = Ends;
#pragma omp target map(Result, Short[0 : 2])
  if (Result++ < 0)
    Result = Null->Next->Cells[0] + Wild[Result].Next->at(0) +
             Short[Result].Next->Cells[0] + Short[1L << 40].Next->Cells[0];
  EXPECT(Result == 6);
}

struct Counter : Grid {
  void bump() { ++Cells[0]; }
  void bumpOnDevice() {
#pragma omp target
    bump();
  }
  void bumpInLambda() {
    auto Body = [this] { ++Cells[0]; };
#pragma omp target
    Body();
  }
};

#pragma omp declare target
Grid Global;
#pragma omp end declare target
static void bumpGlobal() { ++Global.Cells[0]; }

static void bumpLast(Grid *All, int Count) { ++All[Count - 1].Cells[0]; }

/// The statement must add 1 to the device's copy, and leave the host's alone.
#define EXPECT_BUMP(...)                                                       \
  Cells[0] = 0;                                                                \
  _Pragma("omp target data map(Cells)") {                                      \
    __VA_ARGS__;                                                               \
    EXPECT(Cells[0] == 0);                                                     \
  }                                                                            \
  EXPECT(Cells[0] == 1)
#define ON_DEVICE(...)                                                         \
  _Pragma("omp target") { __VA_ARGS__; }

static void everyWayToAPointer() {
  int Cells[1], Unmapped[1], K = 1, *Rows[2] = {nullptr, Cells};
  Grid G{1, Cells, Unmapped}, Grids[2] = {{}, G}, *First = Grids;
  Counter C{G};
  Link L{&G}, *Chain = &L;
  EXPECT_BUMP(runOnDevice([&] { ++G.Cells[0]; }));
  EXPECT_BUMP(C.bumpInLambda());
  EXPECT_BUMP(C.bumpOnDevice());
  EXPECT_BUMP(ON_DEVICE(for (int &Cell : G) Cell += 1));
  EXPECT_BUMP(ON_DEVICE(++Grids[K].Cells[0]));
  EXPECT_BUMP(ON_DEVICE(++Rows[K][0]));
  EXPECT_BUMP(ON_DEVICE(++**(Rows + K)));
  EXPECT_BUMP(ON_DEVICE(bumpLast(Grids, 2)));
  EXPECT_BUMP(ON_DEVICE(++(K ? G : Grids[0]).at(0)));
  int *Grid::*Member = &Grid::Cells;
  EXPECT_BUMP(ON_DEVICE(++(G.*Member)[0]));
  union {
    void bump() const { ++*Pointer; }
    int *Pointer;
    long Number;
  } Either{Cells};
  EXPECT_BUMP(ON_DEVICE(Either.bump()));
  Global = G;
#pragma omp target update to(Global)
  EXPECT_BUMP(ON_DEVICE(bumpGlobal()));
  EXPECT_BUMP(ON_DEVICE(Grid Own{G.Count, G.Cells, nullptr}; ++Own.Cells[0]));
  EXPECT_BUMP(ON_DEVICE(Grid Own; Own = G; ++Own.Cells[0]));
  EXPECT_BUMP(_Pragma("omp target firstprivate(Grids)") Grids[K].at(0) += 1);
#pragma omp target data map(Grids, L, G)
  {
    EXPECT_BUMP(ON_DEVICE(++First[K].Cells[0]));
    EXPECT_BUMP(ON_DEVICE(++First[1].Cells[0]));
    EXPECT_BUMP(ON_DEVICE(bumpLast(First, 2)));
    EXPECT_BUMP(ON_DEVICE(++First; ++First->Cells[0]));
    EXPECT_BUMP(runOnDevice([&] { ++First[1].Cells[0]; }));
    void *Untyped = Grids + 1;
    EXPECT_BUMP(ON_DEVICE(++static_cast<Grid *>(Untyped)[-K + 1].at(0)));
    EXPECT_BUMP(ON_DEVICE(++Chain->Next->at(0)));
  }
  struct {
    void bump() const {
      for (int *Next = Begin; Next != End; ++Next)
        ++*Next;
    }
    int *Begin, *End, *Other;
  } Span{Cells, Cells + 1, Unmapped};
  EXPECT_BUMP(ON_DEVICE(Span.bump()));
  EXPECT(Span.Other == Unmapped);
  EXPECT(G.Cells == Cells && G.Spare == Unmapped && Rows[1] == Cells);
}

/// What one launch has found out about a long array holds only so long.
static void longArrayChanges() {
  constexpr int Count = 100;
  int Values[2][Count] = {}, *Rows[Count];
  auto Bump = [&](int Half) {
#pragma omp target
    for (int I = 0; I < Count; ++I)
      ++Rows[I][0];
    EXPECT(Values[Half][Count - 1] % 2 == 0);
  };
  auto PointTo = [&](int Half) {
    for (int I = 0; I < Count; ++I)
      Rows[I] = &Values[Half][I];
  };
  PointTo(0);
#pragma omp target data map(to : Rows)
  for (int Turn = 0; Turn < 2; ++Turn) {
#pragma omp target data map(Values)
    {
      Bump(Turn), Bump(Turn);
      PointTo(1 - Turn);
#pragma omp target update to(Rows)
      Bump(1 - Turn), Bump(1 - Turn);
    }
  }
  for (int I = 0; I < Count; ++I)
    EXPECT(Values[0][I] == 4 && Values[1][I] == 4);
}

static void pointerIsCutOff() {
  int Cells[4] = {};
  Grid G{4, Cells, nullptr};
#pragma omp target enter data map(to : G.Count)
#pragma omp target enter data map(to : G.Cells[0 : 4])
  // CUT: pointers.cpp:[[@LINE+2]]:1 {{.*}} follows a pointer in 'G' {{.*}} only
  // CUT-SAME: 'G.Count' {{.*}} is mapped; map the whole struct
#pragma omp target
  G.Cells[3] = G.Count;
}

#endif

int main(int Argc, char **) {
  expectOnDevice();
  targetIsMappedFirst();
  rowsAreMappedBeforeTheirTable();
  pointersStorageIsReused();
  referencesAreAttached();
  mappersReferencesAreAttached();
#ifdef WITH_PLUGIN
  if (Argc > 1)
    pointerIsCutOff();
  targetIsMappedByAnotherName();
  regionsOwnPointerStays();
  boundsStayTogether();
  addressIsOnlyANumber();
  onlySomeMembersAreMapped();
  structBehindAPointerIsNotMapped();
  hostFollowsNoPointer();
  everyWayToAPointer();
  longArrayChanges();
#endif
}
