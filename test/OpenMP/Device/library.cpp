// The C and C++ libraries give on the device what they give on the host.
// RUN: %{c++} -O0 %s -o %t && %t
// RUN: %{c++} -O2 %s -o %t && %t

#include "Inputs/Check.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <numeric>
#include <vector>

namespace {

template <typename T> bool isClose(T A, T B) {
  if (!std::isfinite(A) || !std::isfinite(B))
    return A == B || (std::isnan(A) && std::isnan(B));
  return std::abs(A - B) <= 64 * std::numeric_limits<T>::epsilon() *
                                std::max(std::abs(B), T(0.01));
}

constexpr int MostResults = 96;

template <typename T> void evaluate(T X, T Y, T *Out) {
  using std::complex;
  T Whole;
  int Exponent;
  for (T Each :
       {std::sin(X), std::cos(X), std::atan2(X, Y), std::exp(X), std::log(X),
        std::pow(X, Y), std::sqrt(X), std::cbrt(X), std::erf(X), std::tanh(X),
        std::fmod(X, Y), std::hypot(X, Y), std::round(X), std::fma(X, Y, X),
        std::modf(X, &Whole), std::frexp(X, &Exponent), T(std::lround(X))})
    *Out++ = Each;
  *Out++ = Whole + Exponent;

  complex<T> Z(X, Y), W(T(0.75F), -2);
  for (complex<T> Each :
       {Z * W,         Z / W,
        std::exp(Z),   std::log(Z),
        std::sqrt(Z),  std::pow(Z, W),
        std::sin(Z),   std::cos(Z),
        std::tan(Z),   std::sinh(Z),
        std::cosh(Z),  std::tanh(Z),
        std::asin(Z),  std::acos(Z),
        std::atan(Z),  std::asinh(Z),
        std::acosh(Z), std::atanh(Z),
        std::proj(Z),  complex<T>(std::abs(Z), std::arg(Z))}) {
    *Out++ = Each.real();
    *Out++ = Each.imag();
  }

  // Infinities survive, and the divisor's square may be out of range.
  const T Large = std::numeric_limits<T>::max() / 64;
  const complex<T> Infinite(std::numeric_limits<T>::infinity(),
                            std::numeric_limits<T>::quiet_NaN());
  *Out++ = std::abs(Infinite * Z);
  *Out++ = std::abs(Z / Infinite);
  *Out++ = std::abs(Z / complex<T>(0));
  *Out++ = (W * Large / (W * (Large / 2))).real();
}

template <typename T> void mathematics() {
  // With both sides of the branch cuts.
  const T Points[][2] = {{0.5F, 0.25F}, {-1.5F, 2}, {3, -0.125F}, {-2, 0.0F},
                         {-2, -0.0F},   {0.0F, 3},  {25, 1}};
  for (const T *Point : Points) {
    T Host[MostResults] = {}, Device[MostResults] = {};
    T X = Point[0], Y = Point[1];
    evaluate(X, Y, Host);
#pragma omp target map(Device)
    evaluate(X, Y, Device);
    for (int I = 0; I < MostResults; ++I)
      EXPECT(isClose(Device[I], Host[I]) ? -1 : I, -1);
  }
}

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
  mathematics<double>();
  objects();
  containers(100);
  return finish();
}
