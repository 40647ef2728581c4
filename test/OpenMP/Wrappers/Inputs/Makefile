CFLAGS = -O2 -MMD -fiopenmp -fopenmp-targets=spir64

app: main.o twice.o
	$(CXX) $^ -o $@
