// Everyday C++ gives the host's results.
// RUN: %{c++} -std=c++20 -O1 -Wno-vla-cxx-extension %s -o %t && %{run} %t

#include "Inputs/SameAsHost.h"

namespace {

struct Pair {
  int First;
  long Second : 20;
};

unsigned long bindingsAndLambdas(int N) {
  unsigned long Sum = 0;
  int Array[2] = {N, 2};
  auto [First, Second] = Pair{N, -N};
  auto &[Left, Right] = Array;
  Left += Right;
  MIX(First + Second + Array[0]);
  auto Add = [&]<class... Types>(Types... Terms) {
    return (Terms + ... + Left);
  };
  MIX(Add(1, 2L, char(N)));
  auto Fibonacci = [](auto &Self, int K) -> int {
    return K < 2 ? K : Self(Self, K - 1) + Self(Self, K - 2);
  };
  MIX(Fibonacci(Fibonacci, N % 8));
  return Sum;
}

struct Top {
  virtual int get(int N) const { return N + Shared; }
  int Shared = 1;
};
struct West : virtual Top {};
struct East : virtual Top {
  long Own = 3;
};
struct Bottom : West, East {
  int get(int N) const override { return 2 * N + Own; }
  int square(int N) const { return N * N; }
};

unsigned long memberPointers(int N) {
  unsigned long Sum = 0;
  Bottom Diamond;
  West Side;
  MIX((N % 2 ? static_cast<Top *>(&Diamond) : &Side)->get(N));
  MIX((Diamond.*(N % 3 ? &Bottom::square : &Bottom::get))(N));
  MIX(Diamond.*&East::Own);
  return Sum;
}

struct Link {
  const Link *Next;
  int Value;
};

unsigned long staticLocals(int N) {
  static const Link Ring[] = {{&Ring[1], 1}, {&Ring[0], 2}};
  static const unsigned long Once = memberPointers(5);
  const Link *At = Ring;
  while (N--)
    At = At->Next;
  return Once + At->Value;
}

struct Counted {
  ~Counted() { *Sum += Value; }
  unsigned long *Sum = nullptr;
  int Value = 3;
};

unsigned long variableArrayOfObjects(int N) {
  unsigned long Sum = 0;
  {
    Counted Objects[N];
    for (Counted &Each : Objects)
      Each.Sum = &Sum;
  }
  return Sum;
}

} // namespace

int main(int One, char **) {
  SAME_AS_HOST(bindingsAndLambdas, One);
  SAME_AS_HOST(memberPointers, One);
  SAME_AS_HOST(staticLocals, One);
  SAME_AS_HOST(variableArrayOfObjects, One);
  return finish();
}
