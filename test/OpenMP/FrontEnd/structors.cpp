// Constructors and destructors that are defined outside their class need no
// `declare target`, and those that only the host uses stay there.
// RUN: %{clang++} %s -o %t && %{run} %t
// RUN: not %{clang++} %{without}structors %s -o %t

template <typename T> struct Template {
  explicit Template(T Start);
  ~Template();
  T Value;
};
template <typename T> Template<T>::Template(T Start) : Value(Start) {}
template <typename T> Template<T>::~Template() { Value = 0; }

namespace counting {

struct Base {
  explicit Base(int *Count);
  virtual ~Base();
  int *Count;
};
Base::Base(int *Count) : Count(Count) { *Count += 10; }
Base::~Base() { *Count += 100; }

struct Derived : Base {
  using Base::Base;
};

struct Launcher {
  explicit Launcher(int &Count);
};
Launcher::Launcher(int &Count) {
#pragma omp target map(Count)
  {
    Base Own(&Count);
    delete static_cast<Base *>(new Derived(&Count));
    Template<int> One(1);
    Count += One.Value;
  }
}

} // namespace counting

struct HostOnly {
  HostOnly();
};
HostOnly::HostOnly() { asm volatile("pause"); }

int main() {
  HostOnly OnHost;
  int Count = 0;
  counting::Launcher Once(Count);
  return Count != 221;
}
