// Strings and vectors of characters work, though libstdc++ keeps their code in
// its shared library.
// RUN: %{clang++} -std=c++17 -O0 -D_GLIBCXX_NO_ASSERTIONS %s -o %t && %{run} --check=CHECK %t
// RUN: not %{clang++} -std=c++17 -O0 -D_GLIBCXX_NO_ASSERTIONS %{without}extern-templates %s -o %t 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: undefined device symbol {{.*}}basic_string

#include <cstdio>
#include <string>
#include <vector>

int main(int Count, char **) {
#pragma omp target
  {
    std::vector<char> Dots(20L * Count, '.');
    std::string Text(Dots.begin(), Dots.end());
    Text += std::to_string(Count + 41);
    // CHECK: ..42 at 20
    std::printf("%s at %zu\n", Text.substr(18).c_str(), Text.find('4'));
  }
}
