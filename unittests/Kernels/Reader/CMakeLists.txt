add_library(SPIRVEvaluator STATIC Evaluator.cpp)
target_include_directories(SPIRVEvaluator PUBLIC .)
target_link_libraries(SPIRVEvaluator PUBLIC DriverFixture PRIVATE deps::SPIRVTools)
