// Reductions within and across teams.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} %t.O2

#include "Inputs/Check.h"

#include <complex>

namespace {

struct Range {
  short Low = 9999;
  char Used = 0;
  long High = -1;
};

Range widen(const Range &A, const Range &B) {
  return {A.Low < B.Low ? A.Low : B.Low, char(A.Used | B.Used),
          A.High > B.High ? A.High : B.High};
}

#pragma omp declare reduction(widen:Range : omp_out = widen(omp_out, omp_in))
#pragma omp declare reduction(+ : std::complex<float> : omp_out += omp_in)

void acrossTeams(int Count, int Teams, int Threads) {
  long Sum = 7;
  float Half = 0;
  int Most = -1;
  unsigned char Bits = 0;
  bool All = true;
  Range Span;
  std::complex<float> Turned;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : Sum, Half, Turned)                     \
    reduction(max : Most) reduction(| : Bits) reduction(&& : All)              \
    reduction(widen : Span)
  for (int I = 0; I < Count; ++I) {
    Sum += I;
    Half += 0.5F;
    Most = I > Most ? I : Most;
    Bits |= 1 << I % 3;
    All = All && I != Count - 2;
    Span = widen(Span, {short(I + 3), 1, I});
    Turned += std::complex<float>(1, -2);
  }
  EXPECT(Sum, 7 + long(Count) * (Count - 1) / 2);
  EXPECT(long(2 * Half), Count);
  EXPECT(Most, Count - 1);
  EXPECT(Bits, 7);
  EXPECT(All, false);
  EXPECT(Span.Low + Span.Used, 4);
  EXPECT(Span.High, Count - 1);
  EXPECT(long(Turned.imag()), -2L * Count);

  // In generic mode, and inside it with only some of the threads.
  Sum = 0;
#pragma omp target teams distribute num_teams(Teams) thread_limit(Threads)     \
    reduction(+ : Sum)
  for (int Row = 0; Row < 9; ++Row) {
    int Whole = 0, Part = 0;
#pragma omp parallel for reduction(+ : Whole)
    for (int I = 0; I < Count; ++I)
      Whole += Row;
#pragma omp parallel for reduction(+ : Part) num_threads(Threads / 2 + 1)
    for (int I = 0; I < Count; ++I)
      ++Part;
    Sum += Whole + Part;
  }
  EXPECT(Sum, 45L * Count);
}

/// The larger array does not fit in group memory.
template <int Size> void arrays() {
  long Histogram[Size] = {};
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(20) \
    reduction(+ : Histogram)
  for (int I = 0; I < 5 * Size; ++I)
    Histogram[I % Size] += I % Size;
  int Wrong = 0;
  for (int I = 0; I < Size; ++I)
    Wrong += Histogram[I] != 5L * I;
  EXPECT(Wrong, 0);
}

void withinRegion() {
  int Product = 1, Sum = 0, Seen = 0;
#pragma omp target parallel num_threads(33) map(Product, Sum)                  \
    reduction(+ : Seen)
  {
#pragma omp for reduction(* : Product) nowait
    for (int I = 1; I <= 10; ++I)
      Product *= I;
#pragma omp for reduction(+ : Sum) schedule(dynamic)
    for (int I = 1; I <= 100; ++I)
      Sum += I;
    int Own = 1;
#pragma omp parallel for reduction(+ : Own)
    for (int I = 0; I < 4; ++I)
      ++Own;
    Seen += Own * (Sum == 5050);
  }
  EXPECT(Product, 3628800);
  EXPECT(Seen, 33 * 5);
}

void teamsOfOneThread(int Teams) {
  int Sum = 0, Last = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(1) reduction(+ : Sum) lastprivate(Last) map(from : Last)
  for (int I = 0; I < 100; ++I)
    Sum += I, Last = I;
  EXPECT(Sum, 4950);
  EXPECT(Last, 99);
}

} // namespace

int main() {
  acrossTeams(3, 1, 1);
  acrossTeams(5, 40, 17);
  acrossTeams(1001, 5, 64);
  acrossTeams(20000, 70, 200);
  arrays<40>();
  arrays<600>();
  withinRegion();
  teamsOfOneThread(7);
  teamsOfOneThread(150);
  return finish();
}
