// The code outside parallel regions acts as one thread, though all follow it.
// RUN: %{c++} -O2 %s -o %t && %{run} --also=lock-step --check=CHECK %t
// CHECK-COUNT-2: once for each team
// CHECK-NOT: once for each team

#include "Inputs/Check.h"

#include <algorithm>
#include <cstdlib>

namespace {

// A team is one sub-group and part of another.
constexpr int Teams = 2, Threads = 40;
#define TEAMS num_teams(Teams) thread_limit(Threads)

struct Pair {
  float First, Second;
};

[[gnu::noinline]] int drawTicket(int *Counter) {
  int Ticket;
#pragma omp atomic capture
  Ticket = (*Counter)++;
  return Ticket;
}
[[gnu::noinline]] bool isOdd(const int *Value) { return *Value % 2; }
[[gnu::noinline]] Pair split(const int *Value) {
  return {*Value / 2.F, *Value * 2.F};
}
[[gnu::noinline]] void increment(int &Value) { ++Value; }

void sideEffectsHappenOnce() {
  int Plain[Teams] = {}, Atomic = 0, Counter = 0, Seen[Teams] = {}, Wrong = 0;
#pragma omp target teams TEAMS map(Plain, Atomic, Counter, Seen, Wrong)
  {
    int Team = omp_get_team_num();
    Plain[Team] += 3;
#pragma omp atomic
    ++Atomic;
    printf("once for each team\n");
    int Ticket = drawTicket(&Counter), Own = 5;
    increment(Own);
    bool Odd = isOdd(&Plain[Team]);
    Pair Parts = split(&Plain[Team]);
    int Serial = omp_get_thread_num() + omp_get_num_threads() +
                 omp_get_level() + omp_in_parallel() +
                 omp_get_ancestor_thread_num(0);
    int *Block = static_cast<int *>(malloc(Threads * sizeof(int)));
#pragma omp parallel
    {
      Block[omp_get_thread_num()] = 1;
#pragma omp atomic
      ++Seen[Ticket];
      if (Plain[Team] != 3 || Own != 6 || !Odd || Parts.Second != 6 ||
          Serial != 1)
        Wrong = 1;
    }
    Plain[Team] += Block[Threads - 1];
    free(Block);
  }
  EXPECT(Plain[0] + Plain[1], 8);
  EXPECT(Atomic, Teams);
  EXPECT(Counter, Teams);
  EXPECT(Seen[0], Threads);
  EXPECT(Seen[1], Threads);
  EXPECT(Wrong, 0);
}

/// The region overwrites what the serial code has read, and the next iteration
/// reads what the last thread has written.
void readsAndWritesKeepTheirOrder(int Steps) {
  int Data[Teams][Threads] = {{1}, {2}};
#pragma omp target teams TEAMS map(Data)
  {
    int *Row = Data[omp_get_team_num()];
    for (int Step = 0; Step < Steps; ++Step) {
      int Sum = Row[0] + Row[Threads - 1];
#pragma omp parallel for
      for (int I = 0; I < Threads; ++I)
        Row[I] = Sum;
    }
  }
  for (int I = 0; I < Threads; ++I)
    EXPECT(Data[1][I], 2 << (Steps - 1));
}

void regionsDecideBranches(int Limit) {
  int Rounds[Teams] = {}, Left[Teams] = {3, 5};
#pragma omp target teams TEAMS map(Rounds, Left)
  {
    int Team = omp_get_team_num(), Total = 0;
    while (Total < Limit) {
#pragma omp parallel reduction(+ : Total)
      ++Total;
      ++Rounds[Team];
    }
    while (Left[Team] > 0) {
      Rounds[Team] += 10;
#pragma omp parallel
      if (omp_get_thread_num() == Threads - 1)
        --Left[Team];
    }
  }
  EXPECT(Rounds[0], 33);
  EXPECT(Rounds[1], 53);
}

void serialLoops(int Wanted) {
  int Got[Teams][Threads];
#pragma omp target teams TEAMS map(from : Got)
  {
    int Squares[50], Table[Threads], Place = -1, Team = omp_get_team_num();
    for (int I = 0; I < 50; ++I)
      Squares[I] = I * I;
    for (int I = 0; I < 50; ++I)
      if (Squares[I] >= Wanted) {
        Place = I;
        break;
      }
    for (int I = 0; I < Threads; ++I)
      Table[I] = Squares[I] + Team;
    int Least = std::min(Place, Wanted);
#pragma omp parallel for
    for (int I = 0; I < Threads; ++I)
      Got[Team][I] = Table[I] + Least;
  }
  for (int I = 0; I < Threads; ++I)
    EXPECT(Got[1][I], I * I + 1 + 7);
}

void pointersToVariables(bool First) {
  int Got[4] = {};
#pragma omp target thread_limit(Threads) map(Got)
  {
    int A = 1, B = 2, C = 3, D = 4;
    // One store reaches either a local variable or global memory.
    *(First ? &A : &Got[3]) += 10;
    *(First ? &Got[3] : &B) += 20;
    int *Indirect = &C;
    auto Double = [&] { D *= 2; };
#pragma omp parallel
    if (omp_get_thread_num() == Threads - 1) {
      Got[0] = A + B;
      *Indirect = 30;
      Double();
    }
    Got[1] = C;
    Got[2] = D;
  }
  EXPECT(Got[0], 13);
  EXPECT(Got[1], 30);
  EXPECT(Got[2], 8);
  EXPECT(Got[3], 20);
}

void clauses(int Rows) {
  int Total = 100, Last = -1, Offset = 2;
#pragma omp target teams distribute TEAMS reduction(+ : Total)                 \
    lastprivate(Last) firstprivate(Offset) map(Total, Last)
  for (int Row = 0; Row < Rows; ++Row) {
    int Sum = Offset;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < Row * 20; ++I)
      ++Sum;
    Total += Sum;
    Last = Sum;
  }
  EXPECT(Total, 100 + 5 * 2 + 10 * 20);
  EXPECT(Last, 82);
}

} // namespace

int main() {
  sideEffectsHappenOnce();
  readsAndWritesKeepTheirOrder(4);
  regionsDecideBranches(2 * Threads + 1);
  serialLoops(40);
  pointersToVariables(true);
  clauses(5);
  return finish();
}
