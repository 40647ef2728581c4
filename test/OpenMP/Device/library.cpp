// The C and C++ libraries give on the device what they give on the host.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} %t.O2

#include "Inputs/Mathematics.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};
struct Square : Shape {
  explicit Square(int Side) : Side(Side) {}
  int area() const override { return Side * Side; }
  int Side;
};
struct alignas(128) Point : Shape {
  int area() const override { return 0; }
};

int Initialisations;
#pragma omp declare target(Initialisations)

int lazily() {
  static int Value = ++Initialisations + 41;
  return Value;
}

void objects() {
  int Areas = 0, Misaligned = 0, Lazy = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(16) \
    reduction(+ : Areas, Misaligned, Lazy)
  for (int I = 0; I < 64; ++I) {
    Shape *Each = I % 2 ? static_cast<Shape *>(new Square(3)) : new Point;
    Areas += Each->area();
    Misaligned += I % 2 == 0 && reinterpret_cast<size_t>(Each) % 128;
    delete Each;
    Lazy += lazily();
  }
  EXPECT(Areas, 32L * 9);
  EXPECT(Misaligned, 0);
  EXPECT(Lazy, 64L * 42);
}

void containers(int Count) {
  int Got[4] = {};
#pragma omp target map(Got)
  {
    std::vector<int> Values;
    // NOLINTBEGIN(performance-inefficient-vector-operation): it should grow.
    for (int I = 0; I < Count; ++I)
      Values.push_back(I * 37 % Count);
    // NOLINTEND(performance-inefficient-vector-operation)
    std::sort(Values.begin(), Values.end(), [](int A, int B) { return A > B; });
    Values.erase(Values.begin());
    Got[0] = Values.at(0);
    Got[1] = std::accumulate(Values.begin(), Values.end(), 0);
#pragma omp parallel for
    for (size_t I = 0; I < Values.size(); ++I)
      Values[I] *= 2;
    Got[2] = *std::max_element(Values.begin(), Values.end());

    char Text[16];
    std::strncpy(Text, "level", Count % 84);
    std::strcat(Text, " zero");
    Got[3] = std::strlen(Text) * 100 + (std::strchr(Text, 'z') - Text) * 10 +
             (std::strcmp(Text, "level one") > 0);
  }
  EXPECT(Got[0], 98);
  EXPECT(Got[1], 4851);
  EXPECT(Got[2], 196);
  EXPECT(Got[3], 1061);
}

} // namespace

int main() {
  mathematics<float>();
  objects();
  containers(100);
  return finish();
}
