cmake_minimum_required(VERSION 3.24)
project(gchgnn LANGUAGES CXX)

option(GCHGNN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GCHGNN_EMULATE "For tests: compile the CUDA sources for the host, under tests/emulator" OFF)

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

file(GLOB cuda_sources CONFIGURE_DEPENDS csrc/cuda/*.cu)
if(GCHGNN_EMULATE)
  set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
  target_sources(_C PRIVATE ${cuda_sources} tests/emulator/emulator.cpp)
  target_include_directories(_C PRIVATE tests/emulator)
  target_compile_definitions(_C PRIVATE GCHGNN_EMULATED GCHGNN_CUDA_ARCHITECTURES="emulated")
  target_compile_options(_C PRIVATE -O1 -fno-strict-aliasing)
elseif(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  target_sources(_C PRIVATE ${cuda_sources})
  # With a static runtime, the module also imports where there is no driver.
  set_target_properties(_C PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
  target_link_options(_C PRIVATE LINKER:--exclude-libs,ALL)  # torch brings a runtime of its own
  target_compile_options(_C PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xptxas=-warn-spills>")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  target_compile_definitions(_C PRIVATE GCHGNN_CUDA_ARCHITECTURES="${architectures}")
endif()

if(GCHGNN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(_C PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-g>")
  target_link_options(_C PRIVATE ${sanitizers})
endif()
