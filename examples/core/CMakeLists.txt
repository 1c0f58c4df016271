cmake_minimum_required(VERSION 3.25.1)
project(timed_tests CXX)
find_package(reprise REQUIRED COMPONENTS core)

find_package(benchmark REQUIRED)
add_executable(sum_benchmark sum_benchmark.cpp)
target_link_libraries(sum_benchmark PRIVATE reprise::core benchmark::benchmark)

if(reprise_gpu_FOUND)
  enable_language(CUDA)
  find_package(GTest REQUIRED)
  add_executable(saxpy_test saxpy_test.cu)
  target_link_libraries(saxpy_test PRIVATE reprise::core GTest::gtest_main)
endif()
