// std::list, std::map and std::set give the host's results, and the trees stay
// balanced.
// RUN: %{clang++} -O1 %s -o %t && %{run} --also=a770 %t

#include "Inputs/Transcript.h"

#include <list>
#include <map>
#include <set>

template <typename Container>
static __attribute__((noinline)) void noteAll(Transcript *Log,
                                              const Container &All) {
  for (int Each : All)
    SAME(Each);
  for (auto At = All.rbegin(); At != All.rend(); ++At)
    SAME(*At);
}

/// Whether each path from a leaf to the root has the same number of black
/// nodes, and no red node has a red parent.
static bool isBalanced(const std::multiset<int> &Keys) {
  const auto *Header = Keys.end()._M_node;
  int Height = 0;
  for (auto At = Keys.begin(); At != Keys.end(); ++At) {
    if (At._M_node->_M_left && At._M_node->_M_right)
      continue;
    int Blacks = 0;
    for (const auto *N = At._M_node; N != Header; N = N->_M_parent) {
      if (N->_M_color == std::_S_red && N->_M_parent->_M_color == std::_S_red)
        return false;
      Blacks += N->_M_color == std::_S_black;
    }
    if (Height && Height != Blacks)
      return false;
    Height = Blacks;
  }
  return true;
}

static void trees(Transcript *Log, unsigned Seed) {
  std::multiset<int> Keys;
  // The tree grows, and then shrinks until it is empty.
  for (int Step = 0; Step < 90 || !Keys.empty(); ++Step) {
    int Key = rand_r(&Seed) % 50;
    if (Step < 90 && (Keys.empty() || rand_r(&Seed) % 4))
      Keys.insert(Key);
    else if (auto At = Keys.lower_bound(Key); At != Keys.end())
      Keys.erase(At);
    else
      Keys.erase(--At);
    SAME(isBalanced(Keys));
    if (Step % 8 == 0 || Keys.size() < 4)
      noteAll(Log, Keys);
  }

  std::map<int, int> Counts;
  for (int I = 0; I < 20; ++I)
    ++Counts[rand_r(&Seed) % 7];
  for (auto [Key, Count] : Counts)
    SAME(Key * 100 + Count);
}

static void lists(Transcript *Log, int One) {
  std::list<int> Some{3, One, 4, One, 5, 9}, Others;
  Others.reverse();
  Some.swap(Others);
  Some.push_front(2);
  Some.splice(Some.begin(), Others, ++Others.begin(), --Others.end());
  Some.reverse();
  Some.swap(Others);
  noteAll(Log, Some);
  noteAll(Log, Others);
  Others.remove(4);
  Others.sort();
  Others.merge(Some);
  noteAll(Log, Others);
}

int main(int Count, char **) {
  ON_BOTH_SIDES((trees(Log, Count), lists(Log, Count)));
  return finish();
}
