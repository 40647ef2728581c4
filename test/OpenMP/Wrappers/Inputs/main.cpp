extern "C" int twice(int X);

int main() { return twice(21) != 42; }
