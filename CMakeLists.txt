cmake_minimum_required(VERSION 3.24)
project(gchgnn LANGUAGES CXX)

option(GCHGNN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(OpenMP COMPONENTS CXX)

file(GLOB cpu_sources CONFIGURE_DEPENDS csrc/cpu/*.cpp)
pybind11_add_module(_C NO_EXTRAS csrc/bindings.cpp ${cpu_sources})

# The two math flags let loops with sqrt and comparisons vectorise; neither changes a result.
target_compile_options(_C PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-psabi;-Wno-unknown-pragmas;-fopenmp-simd;-fno-math-errno;-fno-trapping-math>")
if(OpenMP_CXX_FOUND)
  target_link_libraries(_C PRIVATE OpenMP::OpenMP_CXX)
endif()

if(GCHGNN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(_C PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-g>")
  target_link_options(_C PRIVATE ${sanitizers})
endif()
