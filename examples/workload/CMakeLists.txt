cmake_minimum_required(VERSION 3.25.1)
project(jacobi CXX)
find_package(reprise REQUIRED COMPONENTS core)

reprise_add_workload(jacobi jacobi.cpp)
if(reprise_gpu_FOUND)
  enable_language(CUDA)
  target_sources(jacobi PRIVATE jacobi.cu)
endif()
